"""A page of the register's rows."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from aura import api
from aura.domain.knowledge.claim_status import shared_doubts
from aura.domain.names import OWN_ORIGIN
from aura.language.text import normal
from aura.store.cells import Cell
from aura.store.queries.claims import claims_by_id
from aura.store.queries.paging import Slice
from aura.store.register.plan import AFFIRMS, Plan, Predicate
from aura.store.register.snapshot import Snapshot, join_by_hashing

FEW_MATCHES = 1500  # so few are sorted; with more, it is quicker to go down the sorted column
_BY_VALUE = ("unit", "number", "label")


async def count(found: Snapshot, plan: Plan) -> int:
    return int(
        await found.known.db.value(
            found.sql(f"SELECT count(*) FROM ({plan.matching}) m"), found.bind(**plan.values)
        )
    )


async def entities_in_order(found: Snapshot, plan: Plan, total: int, part: Slice) -> list[str]:
    """Rows with no value to sort by come last, in either direction."""
    db, (column, descending) = found.known.db, plan.order[0] if plan.order else (None, False)
    if column and column.single and len(plan.order) == 1 and found.then is None and total > FEW_MATCHES:
        order = ", ".join(f"{each} {'DESC' * descending}" for each in (*_BY_VALUE, "entity"))
        select = f"""SELECT entity FROM cells c
                     WHERE {_sorted_by(plan, column)} AND {plan.matches("c.entity")}
                     ORDER BY {order} OFFSET %(offset)s LIMIT %(limit)s"""
        await db.run("SET LOCAL enable_sort = off")
        page = await db.column(select, found.bind(**plan.values, **part.bind()))
        await db.run("SET LOCAL enable_sort = on")
        if len(page) > part.limit:
            return page
    return await _sorted(found, plan, total <= FEW_MATCHES and found.then is None, part)


def _sorted_by(plan: Plan, column: Predicate) -> str:
    """A disputed cell is sorted by its first side."""
    return f"{plan.of(column)} AND {AFFIRMS} AND ordinal = 0 AND value <> 'null'"


async def _sorted(found: Snapshot, plan: Plan, few: bool, part: Slice) -> list[str]:
    joins, keys, order = [], [], plan.order or [(None, False)]
    for number, (column, descending) in enumerate(order):
        fields = _BY_VALUE if column else ("name",)
        listed, test = (
            ", ".join(fields),
            _sorted_by(plan, column) if column else "predicate = ANY(%(predicates)s)",
        )
        if few:
            own = "(SELECT * FROM cells WHERE entity = m.entity OFFSET 0) own"
            first = f"SELECT * FROM {own} WHERE {test} ORDER BY {listed} LIMIT 1"
            joins.append(f"LEFT JOIN LATERAL ({first}) s{number} ON true")
        else:
            first = f"""SELECT DISTINCT ON (entity) entity, {listed} FROM cells
                        WHERE {test} ORDER BY entity, {listed}"""
            joins.append(f"LEFT JOIN ({first}) s{number} ON s{number}.entity = m.entity")
        keys += [f"s{number}.entity IS NULL", *(f"s{number}.{each} {'DESC' * descending}" for each in fields)]
    if not few:
        await join_by_hashing(found)
    select = f"""SELECT m.entity FROM ({plan.matching}) m {" ".join(joins)}
                 ORDER BY {", ".join(keys)}, m.entity {"DESC" * order[0][1]}
                 OFFSET %(offset)s LIMIT %(limit)s"""
    page = await found.known.db.column(found.sql(select), found.bind(**plan.values, **part.bind()))
    await found.known.db.run("SET LOCAL enable_nestloop = on")
    return page


async def rows(found: Snapshot, plan: Plan, entities: Sequence[str]) -> list[api.Row]:
    names, held = dict[str, str](), defaultdict[tuple[str, str], list[Cell]](list)
    for cell in await found.rows(entities):
        names[cell.entity] = cell.name
        held[cell.entity, cell.predicate].append(cell)
    shown = (cell for entity in entities for column in plan.columns for cell in held[entity, column.id])
    claims = await claims_by_id(found.known, [claim for cell in shown for claim in cell.claims])
    return [
        api.Row(
            subject=names[entity],
            entity=entity,
            cells={column.name: _cell(held[entity, column.id], claims) for column in plan.columns},
        )
        for entity in entities
        if entity in names  # it may have been erased since its place was found
    ]


def _cell(standing: Sequence[Cell], claims: Mapping[str, api.Claim]) -> api.Cell:
    sides = {False: list[api.Side](), True: list[api.Side]()}
    for each in sorted(standing, key=lambda cell: (claims[cell.claims[0]].stated_at, cell.claims[0])):
        own = [claims[claim] for claim in each.claims]
        sources = len({normal(claim.origin) for claim in own} - {OWN_ORIGIN})
        entity = each.key if each.key.startswith("ent_") else None
        sides[each.negated].append(
            api.Side(value=own[0].value, claims=own, sources=sources, entity=entity, flags=shared_doubts(own))
        )
    return api.Cell(
        status="disputed" if any(each.disputed for each in standing) else "held" if standing else "unknown",
        values=sides[False],
        denied=sides[True],
        unconfirmed=any(each.unconfirmed for each in standing),
    )
