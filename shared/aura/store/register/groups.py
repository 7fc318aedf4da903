"""Counts and exact sums, by group. A sum takes only what is held, and says what it left out."""

import json
from decimal import Context, Decimal
from typing import NamedTuple

from aura import api
from aura.domain.register.query import RegisterQuery
from aura.errors import Invalid
from aura.language.numbers import decimal_text
from aura.store.queries.paging import Slice
from aura.store.register.plan import AFFIRMS, HOLDS, Plan, Predicate
from aura.store.register.snapshot import Snapshot, join_by_hashing

EXACT = Context(prec=100)
_DISPUTED, _UNKNOWN = "disputed", "unknown"  # in place of a key


class _Totals(NamedTuple):
    """Of the rows of one group that have their amounts in the same currencies."""

    key: str
    value: str | None
    label: str | None
    rows: int
    disputed: int
    unknown: int
    unconfirmed: int
    doubtful: int
    units: list[str | None]
    sums: list[Decimal | None]


def _amounts(plan: Plan, column: Predicate) -> str:
    """A row for each entity. One that holds many values has a further row for each further currency."""
    if column.single:
        return f"""SELECT entity, unit, number, disputed, unconfirmed, true AS first,
                          number IS NOT NULL OR value = 'null' AS known
                   FROM cells WHERE {plan.of(column)} AND {AFFIRMS} AND ordinal = 0"""
    whole = "OVER (PARTITION BY entity)"
    # A payment counts once where both its payer and its contract are among the rows.
    once = f"""claims[1] NOT IN (SELECT p.claim FROM payments p JOIN cells t ON t.claims[1] = p.tie
               WHERE p.cortex = %(cortex)s AND {plan.of(column)} AND t.entity IN ({plan.matching}))"""
    return f"""SELECT entity, unit, sum(number) AS number, bool_or(bool_or(disputed)) {whole} AS disputed,
                      bool_or(bool_or(unconfirmed)) {whole} AS unconfirmed, unit = min(unit) {whole} AS first,
                      bool_and(bool_and(number IS NOT NULL OR value = 'null')) {whole} AS known
               FROM cells WHERE {plan.of(column)} AND {AFFIRMS} AND {once} GROUP BY entity, unit"""


def _keys(plan: Plan, column: Predicate) -> str:
    key = f"CASE WHEN disputed THEN '{_DISPUTED}' ELSE key END AS key"
    return (
        f"SELECT entity, {key}, value, label FROM cells WHERE {plan.of(column)} AND {AFFIRMS} AND ordinal = 0"
    )


def _select(plan: Plan) -> str:
    parts = {f"s{number}": _amounts(plan, each) for number, each in enumerate(plan.sums)}
    sums, keyed = list(parts), {"k": _keys(plan, plan.group)} if plan.group else {}
    if (
        plan.tests
        or plan.of_subject
        or {each.id for each in plan.columns} - {e.id for e in (plan.group, *plan.sums) if e}
    ):
        source, join = f"({plan.matching}) m", "LEFT JOIN"
    else:  # the rows are those of these very columns
        source, join = "", "FULL JOIN"
    if plan.tests:
        tested = plan.value([each.id for each, _ in plan.tests])
        parts["d"] = (
            f"SELECT DISTINCT entity FROM cells WHERE predicate = ANY({tested}) AND {HOLDS} AND disputed"
        )
    for name, part in (keyed | parts).items():
        source += f" {join} ({part}) {name} USING (entity)" if source else f"({part}) {name}"

    once = "".join(f" AND {each}.first IS NOT FALSE" for each in sums)

    def rows(test: str) -> str:
        """Those for which it holds of some summed column."""
        any_sum = " OR ".join(test.format(s=each) for each in sums) or "false"
        return f"count(*) FILTER (WHERE ({any_sum}){once})"

    key = f"coalesce(k.key, '{_UNKNOWN}'), min(k.value), min(k.label)" if keyed else "'', NULL, NULL"
    units = [f"{each}.unit" for each in sums]
    totals = [
        f"sum({each}.number) FILTER (WHERE {each}.known AND NOT {each}.disputed"
        + "".join(f" AND {other}.first IS NOT FALSE" for other in sums if other != each)
        + ")"
        for each in sums
    ]
    return f"""SELECT {key}, count(*) FILTER (WHERE true{once}), {rows("{s}.disputed")},
                   {rows("({s}.known OR {s}.disputed) IS NOT TRUE")},
                   {rows("{s}.unconfirmed AND NOT {s}.disputed")},
                   {f"count(d.entity) FILTER (WHERE true{once})" if plan.tests else 0},
                   ARRAY[{", ".join(units)}]::text[], ARRAY[{", ".join(totals)}]::numeric[]
               FROM {source} {"GROUP BY " + ", ".join(["1", *units]) if keyed or units else ""}"""


class _Gathered(NamedTuple):
    group: api.Group
    label: str
    sums: list[dict[str, Decimal]]  # for each summed column, by currency


def _gathered(plan: Plan, rows: list[_Totals]) -> list[_Gathered]:
    groups: dict[str, _Gathered] = {}
    for row in rows:
        if row.key not in groups:
            keyless = row.key in (_DISPUTED, _UNKNOWN)
            group = api.Group.model_validate(
                {
                    "key": None if keyless else json.loads(row.value or "null"),
                    "key_status": row.key if keyless else "held",
                    "entity": row.key if row.key.startswith("ent_") else None,
                    "count": 0,
                }
            )
            groups[row.key] = _Gathered(group, row.label or row.value or "", [{} for _ in plan.sums])
        group, _, sums = groups[row.key]
        group.count += row.rows
        for name in ("disputed", "unknown", "unconfirmed", "doubtful"):
            setattr(group, name, getattr(group, name) + getattr(row, name))
        for own, unit, amount in zip(sums, row.units, row.sums, strict=True):
            if unit is not None and amount is not None:
                own[unit] = EXACT.add(own.get(unit, 0), amount)
    return list(groups.values())


def _sort(groups: list[_Gathered], plan: Plan, query: RegisterQuery) -> None:
    groups.sort(key=lambda each: (each.label, str(each.group.entity)))
    for asked, (column, descending) in reversed(list(zip(query.order_by, plan.order, strict=True))):
        if column in plan.sums:
            place = plan.sums.index(column)
            groups.sort(key=lambda each: sorted(each.sums[place].items(), reverse=True), reverse=descending)
        elif asked.removeprefix("-") == "count":
            groups.sort(key=lambda each: each.group.count, reverse=descending)
        elif column in (None, plan.group):
            groups.sort(key=lambda each: each.label, reverse=descending)
        else:
            raise Invalid("order_by: groups are sorted by key, by count, or by a column that is summed")
    groups.sort(key=lambda each: each.group.key_status != "held")


async def groups(
    found: Snapshot, plan: Plan, query: RegisterQuery, part: Slice
) -> tuple[list[api.Group], int]:
    """A page of them and one more, and how many there are."""
    known = found.known
    await join_by_hashing(found)
    select = found.sql(_select(plan))
    gathered = _gathered(plan, await known.db.tuples(_Totals, select, found.bind(**plan.values), binary=True))
    await known.db.run("SET LOCAL enable_nestloop = on")
    _sort(gathered, plan, query)
    page = gathered[part.offset : part.offset + part.limit + 1]
    named = await known.entities(each.group.entity for each in page if each.group.entity)
    for group, _, sums in page:
        group.key = named[group.entity].name if group.entity else group.key
        for column, own in zip(plan.sums, sums, strict=True):
            group.sums[column.name] = [
                {"amount": decimal_text(amount), "currency": unit} if unit else decimal_text(amount)
                for unit, amount in sorted(own.items())
            ]
    return [each.group for each in page], len(gathered)
