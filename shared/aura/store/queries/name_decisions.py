"""What people have decided about names: merges, and pairs that are two."""

from typing import Any, NamedTuple

from aura.api import NameDecision, Page
from aura.store.knowledge import Knowledge
from aura.store.queries.paging import Slice
from aura.store.queries.remarks import remarks_by_subject

_DECISIONS = """
SELECT about, position, details FROM remarks WHERE cortex = %(cortex)s AND position <= %(position)s
AND event IN ('entities.merged', 'entities.distinguished')
AND NOT EXISTS (SELECT FROM merges WHERE id = about AND family IS NOT NULL)
ORDER BY position DESC, about OFFSET %(offset)s LIMIT %(limit)s
"""


class _DecisionRow(NamedTuple):
    id: str
    position: int
    details: dict[str, Any]


async def name_decisions(known: Knowledge, part: Slice) -> Page[NameDecision]:
    """The latest first, each with the names that its entities had before it."""
    rows = await known.db.tuples(_DecisionRow, _DECISIONS, known.bind(**part.bind()))
    remarks, found = await remarks_by_subject(known, [each.id for each in rows]), []
    for id, position, details in rows:
        mentions = details.get("mentions") or [*details["first"], *details["second"]]
        then, now = await known.as_of(position - 1).entities(mentions), await known.entities(mentions)
        before = {then[each].id: then[each] for each in mentions if each in then}
        decision, *later = remarks[id]
        found.append(
            NameDecision(
                id=id,
                kind="merged" if "mentions" in details else "distinguished",
                names=[each.name or "(erased)" for each in before.values()],
                entities=list(dict.fromkeys(now[each].id for each in mentions if each in now)),
                decision=decision,
                undoing=next(iter(later), None),
            )
        )
    return part.page(found, known.position)
