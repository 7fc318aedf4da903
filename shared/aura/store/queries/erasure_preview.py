"""Lists what an erasure would destroy."""

from collections.abc import Sequence
from typing import NamedTuple

from aura.store.knowledge import Knowledge
from aura.store.queries.erasure import KINDS, Reach


class DoomedRow(NamedTuple):
    id: str
    text: str


async def listed(known: Knowledge, reach: Reach, characters: int) -> dict[str, list[DoomedRow]]:
    """By kind, with the beginning of each text."""
    names, ids, positions = ([each[part] for each in reach.events] for part in range(3))
    asked = known.bind(
        sources=reach.sources,
        names=names,
        ids=ids,
        positions=positions,
        spared=[id for _, id, _ in reach.spared],
    )
    doomed = {}
    for label, kind in KINDS.items():
        where = f"""{kind.words} <> '' AND {kind.id} <> ALL(%(spared)s::text[])
            AND ({kind.sources} && %(sources)s::text[]
            OR ({kind.event or "''"}, {kind.id}, position) IN (
                SELECT * FROM unnest(%(names)s::text[], %(ids)s::text[], %(positions)s::bigint[])))"""
        shown = "name" if label == "signal" else kind.id
        shown += f" AS id, left({kind.shown or kind.words}, {characters}) AS text"
        doomed[label] = await known.db.all(
            DoomedRow, kind.select(shown, f"{where} ORDER BY position, 1"), asked
        )
    return doomed


async def other_subjects(known: Knowledge, claims: Sequence[str], mentions: Sequence[str]) -> list[str]:
    return await known.db.column(
        "SELECT DISTINCT mention FROM claims JOIN slots USING (slot) "
        "WHERE id = ANY(%s) AND mention <> ALL(%s)",
        [list(claims), list(mentions)],
    )
