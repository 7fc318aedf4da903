"""The entity graph: an edge is a believed claim whose value is an entity."""

from collections.abc import Iterable
from dataclasses import dataclass

from aura.api import Edge, Graph
from aura.errors import Invalid
from aura.store.knowledge import Knowledge
from aura.store.queries.edges import EdgeRow, first_edges
from aura.store.queries.entities import entities_of, named, require
from aura.store.queries.paging import Slice

MAX_ENTITIES = 500
# Of one step of a walk. The second is read only where the first did not fill the graph.
EDGES_AT_FIRST, MAX_EDGES = 2000, 20_000


async def _edges(known: Knowledge, entities: Iterable[str], most: int) -> list[EdgeRow]:
    return await first_edges(known, await entities_of(known, entities), most)


async def _graph(known: Knowledge, entities: Iterable[str], rows: Iterable[EdgeRow]) -> Graph:
    rows = list(rows)
    predicates = await known.db.mapping(
        str,
        str,
        "SELECT id, content ->> 'predicate' FROM claims WHERE id = ANY(%s) AND content IS NOT NULL",
        [[row.claims[0] for row in rows]],
    )
    edges = [
        Edge(
            source=row.source,
            predicate=predicates[row.claims[0]],
            target=row.target,
            status="disputed" if row.disputed else "held",
            claims=row.claims,
        )
        for row in rows
        if row.claims[0] in predicates
    ]
    return Graph(entities=[named(each) for each in await entities_of(known, entities)], edges=edges)


async def neighbours(known: Knowledge, subject: str, depth: int) -> Graph:
    """Breadth first, along edges in either direction."""
    frontier = [(await require(known, subject)).id]
    reached, met = dict.fromkeys(frontier), dict[tuple[str, str, str], EdgeRow]()
    truncated = False
    while frontier and depth and not truncated:
        for most in (EDGES_AT_FIRST, MAX_EDGES):
            rows = await _edges(known, frontier, most + 1)
            new, room = (
                [*dict.fromkeys(r.far for r in rows if r.far not in reached)],
                MAX_ENTITIES - len(reached),
            )
            if len(rows) <= most or len(new) > room:
                break
        frontier, depth, truncated = new[:room], depth - 1, len(new) > room or len(rows) > most
        reached |= dict.fromkeys(frontier)
        met |= {row.identity: row for row in rows if row.far in reached}
    return (await _graph(known, reached, met.values())).model_copy(update={"truncated": truncated})


async def edges(known: Knowledge, subject: str, depth: int, part: Slice) -> Graph:
    """A page of one entity's own edges, the outgoing ones first."""
    if depth != 1:
        raise Invalid("limit: pages through an entity's own edges, so `depth` must be 1")
    own = (await require(known, subject)).id
    rows = await _edges(known, [own], part.offset + part.limit + 1)
    page = part.page(rows[part.offset :], known.position)
    found = await _graph(known, [own, *(row.far for row in page.items)], page.items)
    return found.model_copy(update={"truncated": bool(page.next), "next": page.next})


@dataclass
class _End:
    """The search from one end of a path."""

    reached: dict[str, EdgeRow | None]  # each entity, by the edge that led to it
    frontier: list[str]
    ahead: list[EdgeRow] | None = None

    def step(self) -> None:
        rows, self.frontier, self.ahead = self.ahead or [], [], None
        for row in rows:
            if self.reached.setdefault(row.far, row) is row:
                self.frontier.append(row.far)

    def back_from(self, entity: str) -> list[EdgeRow]:
        rows = []
        while row := self.reached[entity]:
            rows.append(row)
            entity = row.near
        return rows


async def path(known: Knowledge, source: str, target: str, depth: int) -> Graph:
    """A shortest path, in order, or nothing. The end with fewer edges moves, so a hub need not be opened."""
    ids = [(await require(known, each)).id for each in (source, target)]
    start, goal = ends = [_End({each: None}, [each]) for each in ids]
    truncated = False
    while not (meeting := min(start.reached.keys() & goal.reached.keys(), default=None)):
        if not (depth and start.frontier and goal.frontier):
            return Graph(entities=[], edges=[], truncated=truncated)
        for end in ends:
            if end.ahead is None:
                end.ahead = await _edges(known, end.frontier, EDGES_AT_FIRST + 1)
        moving = min(ends, key=lambda end: len(end.ahead or ()))
        if len(moving.ahead or ()) > EDGES_AT_FIRST:
            moving.ahead = await _edges(known, moving.frontier, MAX_EDGES + 1)
            truncated |= len(moving.ahead) > MAX_EDGES
        moving.step()
        depth -= 1
    before, after = start.back_from(meeting)[::-1], goal.back_from(meeting)
    stops = [*(row.near for row in before), meeting, *(row.near for row in after)]
    return await _graph(known, stops, [*before, *after])
