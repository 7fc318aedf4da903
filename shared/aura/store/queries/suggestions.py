"""Entities whose names look alike, the most alike first. A cursor counts pairs of mentions."""

from typing import NamedTuple

from aura.api import Page, Suggestion
from aura.domain.knowledge.entities import told_apart
from aura.store.knowledge import Knowledge
from aura.store.queries.distinctions import distinguished
from aura.store.queries.entities import named
from aura.store.queries.paging import Slice
from aura.store.reality import MentionGroup

LEAST_AT_ONCE = 200

_PAIRS = """
SELECT * FROM (
    (SELECT mention AS first, earlier AS second, similarity FROM look_alikes
     WHERE position <= %(position)s AND {alike})
    UNION ALL
    SELECT first, second, 1 FROM doubtful_links d WHERE cortex = %(cortex)s AND position <= %(position)s
    AND NOT EXISTS (SELECT FROM mentions WHERE id IN (d.first, d.second) AND name IS NULL)
) pairs {among} ORDER BY similarity DESC, first, second
"""
_BEST = "cortex = %(cortex)s ORDER BY similarity DESC, mention, earlier LIMIT %(offset)s::bigint + %(limit)s"
_PART = _PAIRS.format(alike=_BEST, among="") + "OFFSET %(offset)s LIMIT %(limit)s"
_AMONG = _PAIRS.format(
    alike="mention = ANY(%(ids)s)", among="WHERE first = ANY(%(ids)s) AND second = ANY(%(ids)s)"
)


class _Pair(NamedTuple):
    first: str
    second: str
    similarity: float


async def suggestions(known: Knowledge, part: Slice) -> Page[Suggestion]:
    items: list[Suggestion] = []
    offset, limit = part.offset, max(LEAST_AT_ONCE, part.limit + 1)
    apart = await distinguished(known)
    while True:
        pairs = await known.db.tuples(_Pair, _PART, known.bind(offset=offset, limit=limit))
        open_pairs = await _undecided(known, pairs)
        for place, pair in enumerate(pairs, offset):
            entities = open_pairs.pop(pair, None)
            if entities and frozenset(each.id for each in entities) not in apart:
                if len(items) == part.limit:
                    return Page(items=items, next=f"{known.position}.{place}")
                items.append(
                    Suggestion(entities=list(map(named, entities)), similarity=round(pair.similarity, 3))
                )
        if len(pairs) < limit:
            return Page(items=items)
        offset, limit = offset + limit, min(2 * limit, 5000)


async def _undecided(known: Knowledge, pairs: list[_Pair]) -> dict[_Pair, list[MentionGroup]]:
    """Two entities with several spellings are listed once, at their most alike."""
    found = await known.entities({mention for pair in pairs for mention in pair[:2]})
    kept = {}
    for pair in pairs:
        both = sorted(
            (found[pair.first], found[pair.second]), key=lambda each: (each.mentions[0].position, each.id)
        )
        ids = ([mention.id_hashes for mention in entity.mentions] for entity in both)
        if both[0].id != both[1].id and not told_apart(*ids):
            kept[pair] = both
    members = {member for both in kept.values() for entity in both for member in entity.members}
    best: dict[frozenset[str], _Pair] = {}
    for pair in await known.db.tuples(_Pair, _AMONG, known.bind(ids=list(members))) if kept else ():
        best.setdefault(frozenset(found[each].id for each in pair[:2]), pair)
    return {pair: kept[pair] for pair in best.values() if pair in kept}
