"""Answers a question to the register."""

from collections.abc import AsyncIterator

from aura import api
from aura.domain.register.query import RegisterQuery
from aura.store.knowledge import Knowledge
from aura.store.queries.paging import Slice
from aura.store.register import rows
from aura.store.register.groups import groups
from aura.store.register.plan import HOLDS, Plan, declared_predicates, planned
from aura.store.register.snapshot import snapshot

ALL = 2**40
ROWS_AT_ONCE = 500


async def _reply(known: Knowledge, plan: Plan, total: int) -> api.Register:
    columns = [api.RegisterColumn(name=each.name, type=each.type or "text") for each in plan.columns]
    known_at = await known.recorded_at(known.position) or known.valid_at
    return api.Register(
        items=[],
        total=total,
        columns=columns,
        valid_at=known.valid_at,
        known_at=known_at,
        position=known.position,
    )


async def register(known: Knowledge, query: RegisterQuery, part: Slice) -> api.Register:
    plan = await planned(known, query)
    async with snapshot(known, plan.predicates) as found:
        if query.is_grouped:
            some, total = await groups(found, plan, query, part)
            reply = await _reply(found.known, plan, total)
            reply.items = some[: part.limit]
        else:
            reply = await _reply(found.known, plan, await rows.count(found, plan))
            entities = await rows.entities_in_order(found, plan, reply.total, part)
            reply.items = await rows.rows(found, plan, entities[: part.limit])
    if reply.total > part.offset + part.limit:
        reply.next = f"{known.position}.{part.offset + part.limit}"
    return reply


async def whole_register(known: Knowledge, query: RegisterQuery) -> AsyncIterator[api.Register]:
    """In parts, and at least one. No connection is held between them."""
    if query.is_grouped:
        yield await register(known, query, Slice(0, ALL))
        return
    plan = await planned(known, query)
    async with snapshot(known, plan.predicates) as found:
        total = await rows.count(found, plan)
        entities = await rows.entities_in_order(found, plan, total, Slice(0, ALL))
    for first in range(0, total or 1, ROWS_AT_ONCE):
        some = entities[first : first + ROWS_AT_ONCE]
        async with snapshot(known, plan.predicates, some) as found:
            reply = await _reply(found.known, plan, total)
            reply.items = await rows.rows(found, plan, some)
        yield reply


async def unjudged(known: Knowledge, query: RegisterQuery) -> dict[str, int]:
    """For each column with a condition: the subjects that have some other declared term, and not that one."""
    plan = await planned(known, query)
    plan.columns = [each for each in await declared_predicates(known) if each.single]
    select = f"""SELECT count(*) FROM (
        SELECT entity FROM cells WHERE predicate = ANY(%(predicates)s) AND {HOLDS}
        GROUP BY entity HAVING NOT bool_or(predicate = %(tested)s)) lacking"""
    async with snapshot(known, plan.predicates) as found:
        return {
            each.name: await found.known.db.value(found.sql(select), found.bind(tested=each.id))
            for each, _ in plan.tests
        }


async def matching(known: Knowledge, query: RegisterQuery) -> list[str]:
    """The entities of all the rows."""
    plan = await planned(known, query)
    async with snapshot(known, plan.predicates) as found:
        return await found.known.db.column(found.sql(plan.matching), found.bind(**plan.values))


async def currencies(known: Knowledge, column: str) -> list[str]:
    select = f"""SELECT DISTINCT unit FROM cells
                 WHERE predicate = ANY(%(predicates)s) AND {HOLDS} AND unit <> '' ORDER BY 1"""
    async with snapshot(known, [known.namer.predicate(column)]) as found:
        return await found.known.db.column(found.sql(select), found.bind())
