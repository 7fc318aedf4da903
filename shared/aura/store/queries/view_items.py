"""What a view lists whatever its signals are about: rules, declarations, items and actions."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from aura.store.knowledge import Knowledge

MOST_ACTIONS = 8

Listed = Literal["rules", "predicates", "operations", "items", "last tick", "actions"]

_HERE = "cortex = %(cortex)s AND position <= %(position)s"
_LIVE = f"{_HERE} AND (closed IS NULL OR closed > %(position)s) AND text IS NOT NULL"
_IN_FORCE = "kind = 'rule' AND coalesce(accepted <= %(position)s, false)"
_LISTS: dict[Listed, str] = {
    "rules": f"SELECT id FROM items WHERE {_LIVE} AND {_IN_FORCE} ORDER BY position, id",
    "predicates": f"SELECT id FROM predicates WHERE {_HERE} GROUP BY id ORDER BY min(position)",
    "operations": f"SELECT DISTINCT id FROM operations WHERE {_HERE} ORDER BY id",
    "items": f"""SELECT id FROM items WHERE {_LIVE} AND NOT ({_IN_FORCE}) AND thread IS NULL AND NOT scheduled
                 ORDER BY kind NOT IN ('goal', 'resume'), due, position DESC, id""",
    "last tick": f"SELECT id FROM ticks WHERE {_HERE} ORDER BY position DESC LIMIT 1",
    "actions": f"SELECT id FROM actions WHERE {_HERE} ORDER BY position DESC, id LIMIT {MOST_ACTIONS}",
}


class OneOfMany(NamedTuple):
    id: str
    total: int


class PredicateRow(NamedTuple):
    name: str
    type: str
    cardinality: str
    description: str


class OperationRow(NamedTuple):
    description: str
    arguments_schema: dict[str, Any]


async def listed(known: Knowledge, which: Listed, most: int) -> list[OneOfMany]:
    sql = f"SELECT id, count(*) OVER () AS total FROM ({_LISTS[which]}) each LIMIT %(most)s"
    return await known.db.all(OneOfMany, sql, known.bind(most=most))


async def proposed_merges(known: Knowledge) -> list[list[str]]:
    return await known.db.column(f"SELECT entities FROM items WHERE {_HERE} AND kind = 'merge'", known.bind())


async def sources(known: Knowledge, table: Literal["items", "actions", "ticks"], id: str) -> frozenset[str]:
    return frozenset(await known.db.value(f"SELECT sources FROM {table} WHERE id = %s", [id]) or ())


async def predicate(known: Knowledge, id: str) -> PredicateRow:
    (found,) = await known.db.all(
        PredicateRow,
        """SELECT name, type, cardinality, description FROM predicates
           WHERE id = %s AND position <= %s ORDER BY position DESC LIMIT 1""",
        [id, known.position],
    )
    return found


async def operation(known: Knowledge, name: str) -> OperationRow:
    (found,) = await known.db.all(
        OperationRow,
        f"""SELECT operation ->> 'description' AS description,
                   operation -> 'arguments_schema' AS arguments_schema
            FROM operations WHERE {_HERE} AND id = %(id)s ORDER BY position DESC LIMIT 1""",
        known.bind(id=name),
    )
    return found


async def names(known: Knowledge, mentions: Sequence[str]) -> dict[str, str]:
    sql = "SELECT id, name FROM mentions WHERE id = ANY(%s) AND name IS NOT NULL"
    return await known.db.mapping(str, str, sql, [list(mentions)])
