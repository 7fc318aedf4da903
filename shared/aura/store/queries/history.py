"""Both times at once: a belief's timeline as it stood after each change in what was known."""

from aura.api import Band, Era, History, Page
from aura.domain.knowledge.claim_text import value_text
from aura.store.knowledge import Knowledge
from aura.store.queries.beliefs import matters_of
from aura.store.queries.entities import require
from aura.store.queries.paging import Slice
from aura.store.queries.timelines import timeline
from aura.store.reality import Matter

MOST_ERAS = 24
MOST_BANDS = 100

_TURNS = f"""
SELECT DISTINCT turn FROM (
    SELECT unnest(ARRAY[position, retracted]) FROM claims WHERE slot = ANY(%(slots)s)
    UNION ALL SELECT unnest(ARRAY[lower(each), upper(each)]) FROM claims, unnest(was_retracted) each
        WHERE slot = ANY(%(slots)s)
    UNION ALL SELECT position FROM decisions WHERE slot = ANY(%(slots)s)
    UNION ALL SELECT position FROM predicates WHERE id = %(predicate)s
    UNION ALL SELECT unnest(ARRAY[position, undone]) FROM merges
        WHERE cortex = %(cortex)s AND mentions && %(mentions)s) turns(turn)
WHERE turn <= %(position)s ORDER BY turn DESC LIMIT {MOST_ERAS + 1}
"""


async def histories(known: Knowledge, subject: str, predicate: str | None, part: Slice) -> Page[History]:
    entity, wanted = await require(known, subject), predicate and known.namer.predicate(predicate)
    matters = [each for each in await matters_of(known, entity) if not wanted or each.predicate == wanted]
    page = part.page(matters[part.offset : part.offset + part.limit + 1], known.position)
    found = [await _history(known, entity.id, matter) for matter in page.items]
    return Page(items=[each for each in found if each.predicate], next=page.next)


async def _history(known: Knowledge, entity: str, matter: Matter) -> History:
    bound = known.bind(slots=matter.slots, predicate=matter.predicate, mentions=list(matter.mentions))
    turns = await known.db.column(_TURNS, bound)
    history = History(predicate="", mode=matter.mode, eras=[], truncated=len(turns) > MOST_ERAS)
    for position in reversed(turns[:MOST_ERAS]):
        then = known.as_of(position)
        if not (found := (await then.entities([entity])).get(entity)):
            continue
        page = await timeline(then, matter._replace(mentions=found.members), Slice(0, MOST_BANDS))
        history.truncated |= bool(page.next)
        bands = []
        for each in page.items:
            if claims := [claim for side in (*each.values, *each.denied) for claim in side.claims]:
                history.predicate = claims[0].predicate
                bands.append(
                    Band.model_validate(
                        {
                            "start": each.start,
                            "end": each.end,
                            "status": each.status,
                            "values": [value_text(side.value) for side in each.values],
                            "denied": [value_text(side.value) for side in each.denied],
                        }
                    )
                )
        if bands != (history.eras[-1].bands if history.eras else []):
            history.eras.append(
                Era(position=position, recorded_at=await known.recorded_at(position), bands=bands)
            )
    return history
