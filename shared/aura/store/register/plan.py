"""A question to the register as parts of SQL. Users' words go in as parameters alone."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from aura.domain.knowledge.values import ValueType, parse_value
from aura.domain.register.query import MAX_COLUMNS, SUBJECT, Bounds, Condition, RegisterQuery, bounds
from aura.domain.register.questions import Column
from aura.errors import Invalid
from aura.language.spelling import normalized, quoted
from aura.language.text import normal
from aura.store.knowledge import Knowledge
from aura.store.queries import entities

HOLDS = "valid_from <= %(at)s AND %(at)s < valid_to"
AFFIRMS = f"{HOLDS} AND NOT negated"

_DECLARED = """(
    SELECT DISTINCT ON (id) *, min(position) OVER (PARTITION BY id) AS first FROM predicates
    WHERE cortex = %(cortex)s AND position <= %(position)s ORDER BY id, position DESC) latest
ORDER BY first, name"""


class Predicate(NamedTuple):
    name: str
    id: str
    type: ValueType | None = None  # none where it is not declared
    single: bool = False


async def declared_predicates(known: Knowledge) -> list[Predicate]:
    """In the order in which they were first declared."""
    return await known.db.tuples(
        Predicate, f"SELECT name, id, type, cardinality = 'one' FROM {_DECLARED}", known.bind()
    )


@dataclass
class Plan:
    columns: list[Predicate] = field(default_factory=list)
    order: list[tuple[Predicate | None, bool]] = field(default_factory=list)  # or the subject; descending
    group: Predicate | None = None
    sums: list[Predicate] = field(default_factory=list)
    tests: list[tuple[Predicate, str]] = field(default_factory=list)  # each holds of some row of the entity
    exclusions: list[str] = field(default_factory=list)  # each holds of none
    of_subject: list[str] = field(default_factory=list)
    values: dict[str, Any] = field(default_factory=dict)

    @property
    def predicates(self) -> list[str]:
        used = [*self.columns, *(each for each, _ in (*self.order, *self.tests)), self.group, *self.sums]
        return list(dict.fromkeys(each.id for each in used if each))

    def value(self, value: object) -> str:
        self.values[name := f"v{len(self.values)}"] = value
        return f"%({name})s"

    def of(self, predicate: Predicate) -> str:
        return f"predicate = {self.value(predicate.id)}"

    def _wanted(self) -> list[str]:
        """With no condition on a predicate, a row is a subject that has something in one of the columns."""
        tests = [test for _, test in self.tests] or [f"predicate = ANY(%(predicates)s) AND {HOLDS}"]
        return [" AND ".join([tests[0], *self.of_subject]), *tests[1:]]

    @property
    def matching(self) -> str:
        """Selects the entities that meet the conditions."""
        tests = self._wanted()
        distinct = "DISTINCT" * (len(tests) == 1)  # INTERSECT drops repeats itself, and sooner
        wanted = " INTERSECT ".join(f"SELECT {distinct} entity FROM cells WHERE {each}" for each in tests)
        return " EXCEPT ".join(
            [wanted, *(f"SELECT entity FROM cells WHERE {each}" for each in self.exclusions)]
        )

    def matches(self, entity: str) -> str:
        """Whether one entity does."""
        probe = f"EXISTS (SELECT FROM (SELECT * FROM cells WHERE entity = {entity} OFFSET 0) own WHERE {{}})"
        return " AND ".join(
            [*map(probe.format, self._wanted()), *(f"NOT {probe.format(e)}" for e in self.exclusions)]
        )


async def planned(known: Knowledge, query: RegisterQuery) -> Plan:
    declared, plan = {normal(each.name): each for each in await declared_predicates(known)}, Plan()

    async def predicate(name: str, where: str) -> Predicate:
        if found := declared.get(normal(name)):
            return found._replace(name=name)
        hashed = known.namer.predicate(name)
        if not await known.db.exists("SELECT FROM slots WHERE predicate = %s LIMIT 1", [hashed]):
            # It may have been declared later than the read's position.
            if await known.db.exists("SELECT FROM predicates WHERE id = %s", [hashed]):
                return Predicate(name, hashed)
            names = ", ".join(each.name for each in list(declared.values())[:MAX_COLUMNS]) or "none"
            raise Invalid(f"{where}: there is no predicate {quoted(name)}; those declared are {names}")
        return Predicate(name, hashed)

    def is_subject(name: str) -> bool:
        return normal(name) == SUBJECT and SUBJECT not in declared

    plan.columns = [await predicate(each, "columns") for each in query.columns if not is_subject(each)]
    plan.group = await predicate(query.group_by, "group_by") if query.group_by else None
    plan.sums = [await predicate(each, "sum") for each in query.sum]
    if wrong := next((each for each in plan.sums if each.type not in ("number", "money")), None):
        raise Invalid(f"sum: {wrong.name} holds {wrong.type or 'text'}; declare it as a number or as money")
    for each in query.order_by:
        name = each.removeprefix("-")
        by_own = is_subject(name) or (query.is_grouped and name in ("key", "count"))
        plan.order.append((None if by_own else await predicate(name, "order_by"), each != name))
    tests = defaultdict[Predicate, list[str]](list)
    for condition in query.conditions:
        if is_subject(condition.column):
            plan.of_subject.append(await _of_subject(known, plan, condition))
        else:
            column = await predicate(condition.column, "where")
            tests[column].append(await _test(known, plan, column, condition))
    for column, own in tests.items():
        for test in [" AND ".join(own)] if column.single else own:  # one value must meet both ends of a range
            plan.tests.append((column, f"{plan.of(column)} AND {AFFIRMS} AND {test}"))
    if not plan.columns:
        named = [plan.group, *plan.sums, *tests, *(each for each, _ in plan.order)]
        plan.columns = list(dict.fromkeys(filter(None, named))) or list(declared.values())[:MAX_COLUMNS]
    return plan


async def _of_subject(known: Knowledge, plan: Plan, condition: Condition) -> str:
    if condition.operator == "~":
        return f"strpos(translate(lower(name), 'ё', 'е'), {plan.value(normalized(condition.operand))}) > 0"
    if condition.operator not in ("=", "!="):
        raise Invalid("where: a subject can be compared only with =, != or ~")
    ids = plan.value([each.id for each in await entities.fitting(known, condition.operand)])
    return f"{'NOT ' * (condition.operator == '!=')}entity = ANY({ids}::text[])"


async def _test(known: Knowledge, plan: Plan, column: Predicate, condition: Condition) -> str:
    operator, operand = condition[1:]
    if within := bounds(condition, column.type):
        test = _compared(plan, within, "=" if operator == "!=" else operator)
    elif operator == "~":
        words = plan.value(normalized(operand))
        return f"strpos(label || ' ' || translate(lower(value), 'ё', 'е'), {words}) > 0"
    else:
        named = await entities.find(known, operand) if column.type in (None, "entity") else None
        keys = [known.namer.hash("value", parse_value(operand, "text").key), *([named.id] if named else ())]
        test = f"key = ANY({plan.value(keys)})"
    if operator != "!=":
        return test
    if not column.single:
        plan.exclusions.append(f"{plan.of(column)} AND {AFFIRMS} AND NOT disputed AND {test}")
    return f"({test}) IS NOT TRUE"


def _compared(plan: Plan, within: Bounds, operator: str) -> str:
    low, high = plan.value(within.low), plan.value(within.high)
    test = {
        "=": f"BETWEEN {low} AND {high}",
        "<": f"< {low}",
        ">=": f">= {low}",
        ">": f"> {high}",
        "<=": f"<= {high}",
    }
    return f"number {test[operator]}" + (
        "" if within.unit is None else f" AND unit = {plan.value(within.unit)}"
    )


async def described_columns(known: Knowledge) -> list[Column]:
    return await known.db.tuples(Column, f"SELECT name, type, description FROM {_DECLARED}", known.bind())


async def columns_with(known: Knowledge, entities: Sequence[str]) -> dict[str, list[str]]:
    """For each entity, the declared predicates that have, or had, it as a value."""
    held = await known.db.mapping(
        str,
        list,
        """SELECT own.key, ARRAY(
               SELECT DISTINCT predicate FROM cells WHERE key = own.key AND starts_with(key, 'ent_'))
           FROM unnest(%s::text[]) own(key)""",
        [list(entities)],
    )
    declared = await declared_predicates(known) if held else []
    return {entity: [each.name for each in declared if each.id in ids] for entity, ids in held.items()}
