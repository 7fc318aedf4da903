"""The entity graph: an edge is a believed claim whose value is an entity."""

from typing import NamedTuple

from aura.api import Edge, Graph
from aura.store.knowledge import Knowledge
from aura.store.queries.beliefs import believed
from aura.store.queries.claims import claims_by_id
from aura.store.queries.entities import entities_of, named, require
from aura.store.reality import Matter, MentionGroup

MAX_ENTITIES = 500


class _EdgeSlot(NamedTuple):
    mention: str
    predicate: str


async def _edges(known: Knowledge, entity: MentionGroup) -> list[Edge]:
    slots = await known.db.tuples(
        _EdgeSlot,
        """SELECT mention, predicate FROM slots s WHERE mention = ANY(%(members)s) AND mode = 'stated'
               AND (EXISTS (SELECT FROM claims WHERE slot = s.slot AND object IS NOT NULL))
           UNION
           SELECT mention, predicate FROM claims c JOIN slots s USING (slot)
           WHERE object = ANY(%(members)s) AND s.mode = 'stated' AND c.position <= %(position)s""",
        known.bind(members=list(entity.members)),
    )
    subjects = await known.entities(mention for mention, _ in slots)
    matters = {
        Matter(subjects[mention].members, predicate, "stated")
        for mention, predicate in slots
        if mention in subjects
    }
    edges = []
    for matter in sorted(matters):
        belief, source = await believed(known, matter), matter.mentions[0]
        for target, words in belief.values().items():
            if target.startswith("ent_") and entity.id in (source, target):
                claims = await claims_by_id(known, (word.id for word in words))
                status = "disputed" if any(words[0].id in dispute for dispute in belief.disputes) else "held"
                predicate = next(iter(claims.values())).predicate
                edges.append(
                    Edge(
                        source=source, predicate=predicate, target=target, status=status, claims=list(claims)
                    )
                )
    return edges


async def _walk(
    known: Knowledge, start: MentionGroup, depth: int, goal: str | None
) -> tuple[dict[str, Edge | None], list[Edge], bool]:
    """Breadth first, along edges in either direction: how each entity was reached, and every edge met."""
    reached: dict[str, Edge | None] = {start.id: None}
    met: dict[tuple[str, ...], Edge] = {}
    frontier, truncated = [start.id], False
    for _ in range(depth):
        entities, frontier = await entities_of(known, frontier), []
        for entity in entities:
            for edge in await _edges(known, entity):
                other = edge.target if edge.source == entity.id else edge.source
                if other not in reached and len(reached) >= MAX_ENTITIES and other != goal:
                    truncated = True
                    continue
                met[edge.source, edge.predicate, edge.target] = edge
                if other not in reached:
                    reached[other] = edge
                    frontier.append(other)
            if goal in reached:
                return reached, list(met.values()), False
    return reached, list(met.values()), truncated


async def neighbours(known: Knowledge, subject: str, depth: int) -> Graph:
    reached, edges, truncated = await _walk(known, await require(known, subject), depth, None)
    return Graph(
        entities=[named(each) for each in await entities_of(known, reached)], edges=edges, truncated=truncated
    )


async def path(known: Knowledge, source: str, target: str, depth: int) -> Graph:
    """A shortest path, in order. Empty where there is none."""
    start, goal = await require(known, source), await require(known, target)
    reached, _, truncated = await _walk(known, start, depth, goal.id)
    if goal.id not in reached:
        return Graph(entities=[], edges=[], truncated=truncated)
    stops, edges = [goal.id], []
    while edge := reached[stops[-1]]:
        edges.append(edge)
        stops.append(edge.source if edge.target == stops[-1] else edge.target)
    return Graph(
        entities=[named(each) for each in await entities_of(known, reversed(stops))], edges=edges[::-1]
    )
