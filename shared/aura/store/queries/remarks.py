"""Who did what to a thing, and why."""

from collections.abc import Iterable

from aura.api import Remark
from aura.store.knowledge import Knowledge

_REMARKS = """
SELECT event, position, recorded_at, by, reason, details, about
FROM remarks r JOIN commits USING (cortex, position)
WHERE about = ANY(%(things)s) AND r.cortex || '' = %(cortex)s AND position <= %(position)s
ORDER BY position, event
"""


class _RemarkAbout(Remark):
    about: str


async def remarks_on(known: Knowledge, things: Iterable[str]) -> list[Remark]:
    return await known.db.all(Remark, _REMARKS, known.bind(things=list(things)))


async def remarks_by_subject(known: Knowledge, things: list[str]) -> dict[str, list[Remark]]:
    found: dict[str, list[Remark]] = {each: [] for each in things}
    for each in await known.db.all(_RemarkAbout, _REMARKS, known.bind(things=things)) if things else ():
        found[each.about].append(Remark(**dict(each)))
    return found
