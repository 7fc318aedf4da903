"""Works out rows of the register, for many beliefs at once. Both the fold and reads of the past use it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from aura.domain.knowledge.beliefs import ClaimHistory, grouped
from aura.domain.knowledge.periods import ALWAYS, Period
from aura.domain.knowledge.values import ValueType
from aura.domain.register.cells import Measure, Standing, as_declared, measure, standings
from aura.language.text import canonical
from aura.store.reality import (
    RETRACTED,
    STATEMENT,
    Declaration,
    Ledger,
    Matter,
    MentionGroup,
    Reality,
    StatementRow,
)

BELIEFS_AT_ONCE = 4000

# Read as text, since most claims of a belief never become a row.
_SAID = "jsonb_build_array(c.content -> 'said', c.content -> 'value', c.content -> 'type')::text"
_LIVE = f"position + 0 <= %(position)s AND content IS NOT NULL AND NOT {RETRACTED}"
_CLAIMS = f"""
SELECT {STATEMENT}, {_SAID} FROM unnest(%(slots)s::bigint[]) own(slot), LATERAL (
    SELECT * FROM claims c WHERE slot = own.slot AND {_LIVE} LIMIT %(most)s) c
"""
_ADDED = f"SELECT {STATEMENT}, {_SAID} FROM claims c WHERE id = ANY(%(added)s::text[]) AND {_LIVE}"
# With the claims of these values comes any that is a name where they are plain text, or the reverse.
_OF_VALUES = f"""
SELECT {STATEMENT}, {_SAID} FROM unnest(%(slots)s::bigint[]) own(slot), LATERAL (
    SELECT * FROM claims c WHERE slot = own.slot AND {_LIVE} AND (
        coalesce(readings ->> %(type)s, value_hash) IN (SELECT unnest(%(keys)s::text[]))
        OR object IN (SELECT unnest(%(mentions)s::text[])) OR (object IS NULL) = %(named)s) OFFSET 0) c
"""


class Cell(NamedTuple):
    entity: str
    predicate: str
    valid_from: datetime
    valid_to: datetime
    key: str
    negated: bool
    disputed: bool
    unconfirmed: bool
    ordinal: int
    claims: list[str]
    unit: str
    number: Decimal | None
    label: str
    value: str
    name: str


CELL = ", ".join(Cell._fields)

_LONG = "interval '768 hours'"
_ENDINGS = (
    f"valid_to <= %(end)s + {_LONG}",
    f"valid_to > %(end)s + {_LONG} AND valid_to - valid_from > {_LONG} AND valid_to < '9999-12-30 00:00Z'",
    f"valid_to > %(end)s + {_LONG} AND valid_to >= '9999-12-30 00:00Z'",
)


def select_near(select: str, order: str = "") -> str:
    """Splits a `select` of one belief's rows that begin by `%(end)s` in three, each with that `order`.

    The index goes by the rows' ends, so it would walk all the rest of a series. But such a row ends
    within 32 days, or is longer than that, or never ends. So the later short rows can be skipped.
    """
    return " UNION ALL ".join(f"({select} AND {ending} {order})" for ending in _ENDINGS)


class _ClaimRow(NamedTuple):
    id: str
    origin: str
    value: str
    valid_from: datetime
    valid_to: datetime
    stated_at: datetime
    undated: bool
    negated: bool
    provisional: bool
    confirmed: bool
    slot: int
    object: str | None
    as_text: str | None
    said: str

    @property
    def statement(self) -> StatementRow:
        return StatementRow._make(self[:-1])


@lru_cache(maxsize=20_000)
def _read(said: str, declared: ValueType | None) -> tuple[str, Measure]:
    given, value, kind = json.loads(said)
    value, kind = as_declared(given, value, kind, declared)
    return canonical(value), measure(value, kind)


def standings_of(ledger: Ledger, declared: Declaration, window: Period) -> Iterator[tuple[Period, Standing]]:
    histories = [ledger.history]
    if not (declared.rule.single or ledger.decided) and len(ledger.statements) > 1:
        # Each of many values stands alone, and a long list need not be carried through every stretch.
        apart = grouped(ledger.statements.values(), lambda claim: claim.value).values()
        histories = [ClaimHistory(each, (), declared.rule) for each in apart]
    for history in histories:
        yield from standings(history.timeline(window), declared.rule.single)


async def _cells(
    reality: Reality,
    entity: MentionGroup,
    predicate: str,
    ledger: Ledger,
    said: Mapping[str, str],
    window: Period,
) -> list[Cell]:
    declared, cells = await reality.declaration(predicate), []
    for period, standing in standings_of(ledger, declared, window):
        raw = said[standing.claims[0]]
        value, size = _read(raw, declared.type) if len(raw) < 500 else _read.__wrapped__(raw, declared.type)
        if standing.key.startswith("ent_"):
            size = measure((await reality.entity(standing.key)).name, "entity")
        own = (*standing[:5], list(standing.claims), *size, value)
        cells.append(Cell._make((entity.id, predicate, *period, *own, entity.name or "")))
    return cells


async def whole(
    reality: Reality, predicate: str, entities: Iterable[MentionGroup], most: int | None = None
) -> dict[MentionGroup, list[Cell] | None]:
    """For all valid time. None for a belief that has `most` claims or more under one name."""
    found: dict[MentionGroup, list[Cell] | None] = {}
    listed = list(entities)
    for first in range(0, len(listed), BELIEFS_AT_ONCE):
        found |= await _whole(reality, predicate, listed[first : first + BELIEFS_AT_ONCE], most)
    return found


async def _whole(
    reality: Reality, predicate: str, entities: Sequence[MentionGroup], most: int | None
) -> dict[MentionGroup, list[Cell] | None]:
    declared = await reality.declaration(predicate)
    slots = {each: Matter(each.members, predicate, "stated").slots for each in entities}
    asked = reality.bind(
        slots=[slot for each in slots.values() for slot in each], type=declared.type or "", most=most
    )
    rows = await reality.db.tuples(_ClaimRow, _CLAIMS, asked, binary=True)
    said, by_slot = {row.id: row.said for row in rows}, defaultdict[int, list[StatementRow]](list)
    for row in rows:
        by_slot[row.slot].append(row.statement)
    await reality.entities({row.object for row in rows if row.object})
    rivals = [slot for own in slots.values() if len(own) > 1 or len(by_slot[own[0]]) > 1 for slot in own]
    decided = await reality.decisions(rivals) if rivals else {}
    found: dict[MentionGroup, list[Cell] | None] = dict.fromkeys(entities)
    for entity, own in slots.items():
        if all(len(by_slot[slot]) != most for slot in own):
            claims = [row for slot in own for row in by_slot[slot]]
            ledger = await reality.ledger_of(
                declared, claims, [e for slot in own for e in decided.get(slot, ())]
            )
            found[entity] = await _cells(reality, entity, predicate, ledger, said, ALWAYS)
    return found


async def within(
    reality: Reality, predicate: str, entity: MentionGroup, ledger: Ledger, window: Period
) -> list[Cell]:
    sql = f"SELECT id, {_SAID} FROM claims c WHERE id = ANY(%s)"
    said = await reality.db.mapping(str, str, sql, [list(ledger.statements)])
    return await _cells(reality, entity, predicate, ledger, said, window)


async def of_values(
    reality: Reality, predicate: str, entity: MentionGroup, added: list[str]
) -> tuple[set[str], list[Cell]] | None:
    """The keys of the added claims' values, and their rows. None unless each of the values stands alone."""
    declared, slots = await reality.declaration(predicate), Matter(entity.members, predicate, "stated").slots
    if await reality.decisions(slots):
        return None
    asked = reality.bind(slots=slots, type=declared.type or "", added=added)
    rows = await reality.db.tuples(_ClaimRow, _ADDED, asked, binary=True)
    ledger = await reality.ledger_of(declared, [row.statement for row in rows], ())
    keys = {claim.value for claim in ledger.statements.values()}
    if not declared.each:
        named = {row.object for row in rows if row.object}
        found = await reality.entities(named)
        mentions = [member for each in named for member in found[each].members]
        asked |= {"keys": list(keys), "mentions": mentions, "named": bool(named)}
        rows = await reality.db.tuples(_ClaimRow, _OF_VALUES, asked, binary=True)
        if len({row.object is None for row in rows}) > 1:  # a name and plain text may be one value
            return None
        ledger = await reality.ledger_of(declared, [row.statement for row in rows], ())
    found_rows = await _cells(reality, entity, predicate, ledger, {row.id: row.said for row in rows}, ALWAYS)
    return keys, [each for each in found_rows if each.key in keys]


async def mixes_names_and_text(reality: Reality, predicate: str, entity: MentionGroup) -> bool:
    """A name makes an entity of the same words said as plain text, whatever their periods."""
    if (await reality.declaration(predicate)).type not in (None, "entity"):
        return False
    sql = """SELECT bool_or(object IS NULL) AND bool_or(object IS NOT NULL) FROM claims
             WHERE slot = ANY(%s::bigint[])"""
    return bool(await reality.db.value(sql, [Matter(entity.members, predicate, "stated").slots]))
