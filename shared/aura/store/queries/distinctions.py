"""The pairs of entities that a person has said are two."""

from itertools import product
from typing import NamedTuple

from aura.store.knowledge import Knowledge


class _Distinction(NamedTuple):
    first: list[str]
    second: list[str]
    by: str


async def distinguished(known: Knowledge) -> dict[frozenset[str], str]:
    """Each pair by the ids that its entities have now, with who said so."""
    rows = await known.db.tuples(
        _Distinction,
        """SELECT details -> 'first', details -> 'second', by FROM remarks WHERE cortex = %(cortex)s
           AND event = 'entities.distinguished' AND position <= %(position)s ORDER BY position""",
        known.bind(),
    )
    found = await known.entities({each for row in rows for each in (*row.first, *row.second)}) if rows else {}
    return {
        frozenset((found[one].id, found[other].id)): row.by
        for row in rows
        for one, other in product(row.first, row.second)
        if one in found and other in found
    }
