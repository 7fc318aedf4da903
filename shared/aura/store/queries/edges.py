"""The edges of entities: believed values that are entities, in either direction and in a fixed order."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from aura.store import cells
from aura.store.knowledge import Knowledge
from aura.store.queries.held_values import RECENT_RUNS, register_is_built
from aura.store.reality import MentionGroup

MOST_CHANGED = 2000  # beliefs since the read's position; past that, all edges are worked out from the claims

_EDGE = """
SELECT {incoming} AS incoming, entity, predicate, key, disputed, claims FROM cells
WHERE starts_with(key, 'ent_') AND {which} AND NOT negated
AND valid_from <= %(at)s AND valid_to > %(at)s
AND predicate || entity <> ALL(%(changed)s::text[]) ORDER BY {order} LIMIT %(most)s
"""
_OUTGOING = _EDGE.format(incoming="false", which="entity = own.id", order="predicate, key")
_INCOMING = _EDGE.format(incoming="true", which="key = own.id AND entity <> key", order="entity, predicate")
_STORED = f"""
SELECT own.id, e.* FROM unnest(%(ids)s::text[]) own(id), LATERAL (({_OUTGOING}) UNION ALL ({_INCOMING})) e
LIMIT %(most)s
"""
_SLOTS = """
SELECT * FROM (
    SELECT mention, predicate FROM slots s WHERE mention = ANY(%(members)s) AND mode = 'stated'
        AND EXISTS (SELECT FROM claims WHERE slot = s.slot AND object IS NOT NULL OFFSET 0)
    UNION
    SELECT mention, predicate FROM claims c, LATERAL (SELECT * FROM slots WHERE slot = c.slot OFFSET 0) s
    WHERE object = ANY(%(members)s) AND s.mode = 'stated' AND c.position + 0 <= %(position)s
) s WHERE %(changed)s::text[] IS NULL OR predicate || mention = ANY(%(changed)s)
"""


class EdgeRow(NamedTuple):
    near: str  # the end that was asked about
    incoming: bool
    source: str
    predicate: str
    target: str
    disputed: bool
    claims: list[str]

    @property
    def far(self) -> str:
        return self.source if self.incoming else self.target

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.source, self.predicate, self.target


class _Slot(NamedTuple):
    mention: str
    predicate: str


class _Run(NamedTuple):
    predicate: str
    mentions: list[str]


async def first_edges(known: Knowledge, entities: Sequence[MentionGroup], most: int) -> list[EdgeRow]:
    rank = {entity.id: place for place, entity in enumerate(entities)}
    changed, rows = None, list[EdgeRow]()
    if await register_is_built(known):
        changed, rows = await _stored(known, list(rank), most)
    if changed != []:
        rows += await _worked_out(known, entities, changed)
    return sorted(rows, key=lambda row: (rank[row.near], row.incoming, row.identity))[:most]


async def _stored(known: Knowledge, ids: list[str], most: int) -> tuple[list[str] | None, list[EdgeRow]]:
    """The beliefs that have changed since, unless they are too many, and the edges of the others."""
    async with known.db.transaction() as db:
        await db.run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        runs = await db.tuples(
            _Run,
            f"""SELECT predicate, entities[:{MOST_CHANGED}] FROM cell_runs
                WHERE cortex = %(cortex)s AND position > %(position)s
                ORDER BY position LIMIT {RECENT_RUNS}""",
            known.bind(),
        )
        changed = [run.predicate + mention for run in runs for mention in run.mentions]
        if len(runs) == RECENT_RUNS or len(changed) >= MOST_CHANGED:
            return None, []
        asked = {"ids": ids, "at": known.valid_at, "changed": changed, "most": most}
        return changed, await db.tuples(EdgeRow, _STORED, asked)


async def _worked_out(
    known: Knowledge, entities: Sequence[MentionGroup], changed: list[str] | None
) -> list[EdgeRow]:
    members = [member for entity in entities for member in entity.members]
    slots = await known.db.tuples(_Slot, _SLOTS, known.bind(members=members, changed=changed))
    found = await known.entities({slot.mention for slot in slots})
    subjects = defaultdict[str, dict[str, MentionGroup]](dict)
    for mention, predicate in slots:
        if mention in found:
            subjects[predicate][found[mention].id] = found[mention]
    ids, rows = {entity.id for entity in entities}, []
    for predicate, own in subjects.items():
        beliefs = await cells.whole(known, predicate, own.values())
        for cell in (cell for each in beliefs.values() for cell in each or ()):
            if (
                cell.key.startswith("ent_")
                and not cell.negated
                and cell.valid_from <= known.valid_at < cell.valid_to
            ):
                edge = cell.entity, predicate, cell.key, cell.disputed, cell.claims
                rows += [EdgeRow(cell.entity, False, *edge)] * (cell.entity in ids)
                rows += [EdgeRow(cell.key, True, *edge)] * (cell.key in ids and cell.key != cell.entity)
    return rows
