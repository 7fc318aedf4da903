"""What was learnt, corrected or disputed between two positions."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from aura.api import Change, Page
from aura.domain.knowledge.beliefs import Statement
from aura.store.knowledge import Knowledge
from aura.store.queries.beliefs import believed
from aura.store.queries.claims import claims_by_id
from aura.store.queries.contradictions import contradiction
from aura.store.queries.paging import Slice
from aura.store.queries.remarks import remarks_on

_KINDS = {
    "claim.asserted": "learnt",
    "claim.retracted": "retracted",
    "claim.withdrawn": "retracted",
    "claim.reinstated": "reinstated",
    "claim.confirmed": "confirmed",
    "contradiction.opened": "disputed",
    "contradiction.resolved": "resolved",
    "contradiction.lapsed": "lapsed",
    "entities.merged": "merged",
    "entities.unmerged": "unmerged",
    "signal.erased": "erased",
}

_ENTRIES = """
SELECT position, recorded_at, name, item ->> 'id'
FROM journal, jsonb_array_elements(items) WITH ORDINALITY each(item, place)
WHERE cortex = %(cortex)s AND position > %(since)s AND position <= %(position)s AND name = ANY(%(names)s)
  AND (%(members)s::text[] IS NULL OR EXISTS (
      SELECT FROM claims c JOIN slots s USING (slot) WHERE s.mention = ANY(%(members)s) AND c.id = ANY(
          ARRAY(SELECT unnest(claims) FROM disputes WHERE contradiction = item ->> 'id') || (item ->> 'id'))
      UNION ALL
      SELECT FROM merges WHERE id = item ->> 'id' AND mentions && %(members)s))
ORDER BY position, ordinal, place OFFSET %(offset)s LIMIT %(limit)s
"""


class _JournalItem(NamedTuple):
    position: int
    recorded_at: datetime
    name: str
    about: str


async def changes(
    known: Knowledge,
    since: int,
    part: Slice,
    members: Sequence[str] | None = None,
    moment: datetime | None = None,
) -> Page[Change]:
    rows = await known.db.tuples(
        _JournalItem,
        _ENTRIES,
        known.bind(
            since=since, names=list(_KINDS), members=None if members is None else list(members), **part.bind()
        ),
    )
    page = part.page(rows, known.position)
    found = [await _change(known, *row) for row in page.items]
    items = [change for change in found if change and (moment is None or _bears_on(change, moment))]
    return Page(items=items, next=page.next)


def _bears_on(change: Change, moment: datetime) -> bool:
    claims = [*change.claims, *change.replaces]
    return not claims or any(
        c.valid_from <= moment and (c.valid_to is None or moment < c.valid_to) for c in claims
    )


async def _change(
    known: Knowledge, position: int, recorded_at: datetime, name: str, about: str
) -> Change | None:
    then = known.as_of(position)
    change: dict[str, Any] = {
        "kind": _KINDS[name],
        "id": about,
        "position": position,
        "recorded_at": recorded_at,
    }
    if name.startswith("claim."):
        change["claims"] = list((await claims_by_id(then, [about])).values())
        if not change["claims"]:
            return None
    if name == "claim.asserted":
        return Change(**(change | await _effect(then, about)), by=change["claims"][0].origin)
    remarks = [remark for remark in await remarks_on(then, [about]) if remark.position == position]
    if name.startswith("contradiction."):
        found = await contradiction(then, about)
        change["claims"] = found.sides
        if name == "contradiction.resolved" and found.state == "open":
            change |= {
                "kind": "partly_resolved",
                "claims": (await contradiction(known.as_of(position - 1), about)).sides,
            }
        remarks = remarks or list(filter(None, [found.resolution]))
    return Change(**change, **(remarks[0].model_dump(include={"by", "reason"}) if remarks else {}))


async def _effect(then: Knowledge, claim: str) -> dict[str, Any]:
    """Whether a new claim took the place of others, where it starts or where those that it names do."""
    placed = (await then.placed([claim]))[claim]
    matter = await then.matter_of(placed)
    named = await then.placed(
        await then.db.column("SELECT unnest(supersedes) FROM claims WHERE id = %s", [claim])
    )
    gone = {}
    for moment in {placed.valid_from, *(placed.period.nearest(each.valid_from) for each in named.values())}:
        before = await believed(then.as_of(then.position - 1, moment), matter)
        after = await believed(then.as_of(then.position, moment), matter)
        for own in (word for word in after.words if word.id == claim):
            still = {word.id for word in after.words}
            for word in before.words:
                if word.id not in still and (word.origin == own.origin or word.id in named):
                    gone[word.id] = _effect_on(word, own, word.id in named)
    if not gone:
        return {}
    kind = next(kind for kind in ("corrected", "changed", "confirmed") if kind in gone.values())
    return {"kind": kind, "replaces": list((await claims_by_id(then, sorted(gone))).values())}


def _effect_on(old: Statement, new: Statement, by_decision: bool) -> str:
    if (old.value, old.negated, old.period.end) == (new.value, new.negated, new.period.end):
        return "confirmed"
    # A change is the world moving on. A correction says that what was believed until now was wrong.
    moved_on = new.period.start >= new.stated_at and new.period.start > old.period.start
    return "changed" if moved_on and not by_decision else "corrected"
