"""Works out the occurrences of obligations from the register, at each read, so that they follow beliefs."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from aura.domain.knowledge.periods import BEGINNING, FOREVER
from aura.domain.mind import obligations
from aura.domain.mind.obligations import END_DATE, Amount, BeliefName, Believed, Occurrence, Payment, Schedule
from aura.errors import TooLarge
from aura.language.dates import parse_deadline
from aura.store.cells import Cell
from aura.store.knowledge import Knowledge
from aura.store.queries import entities
from aura.store.reality import MentionGroup
from aura.store.register.snapshot import snapshot

MAX_OBLIGATIONS = 50_000

_OBLIGATIONS = """
SELECT id, details, (SELECT details ->> 'from' FROM remarks WHERE about = i.id AND event = 'item.accepted')
FROM items i WHERE cortex = %(cortex)s AND scheduled AND accepted <= %(position)s AND details IS NOT NULL
AND coalesce(closed > %(position)s, true) LIMIT %(most)s
"""
_DECIDED = """
SELECT about, details ->> %(field)s FROM remarks
WHERE cortex = %(cortex)s AND event = %(event)s AND position <= %(position)s ORDER BY position
"""


class _ObligationRow(NamedTuple):
    id: str
    details: dict[str, Any]
    start: str | None


class Tracking(NamedTuple):
    item: str
    mention: str
    repeats: bool
    is_proposed: bool


class Owed(NamedTuple):
    occurrence: Occurrence
    contract: MentionGroup | None


async def schedules(known: Knowledge) -> dict[str, Schedule]:
    """Of the obligations in force."""
    rows = await known.db.tuples(_ObligationRow, _OBLIGATIONS, known.bind(most=MAX_OBLIGATIONS + 1))
    if len(rows) > MAX_OBLIGATIONS:
        raise TooLarge(f"over {MAX_OBLIGATIONS:,} obligations are open; close those that have ended")
    return {
        id: Schedule.model_validate(details["schedule"] | ({"from": start} if start else {}))
        for id, details, start in rows
    }


async def _subjects(known: Knowledge, names: Iterable[BeliefName]) -> dict[str, MentionGroup]:
    """By mention, or by name where the subject was still unknown when the obligation was made."""
    listed = list(names)
    found = dict(await known.entities({each.entity for each in listed if each.entity}))
    for name in {each.subject for each in listed if not each.entity}:
        if len(fitting := await entities.fitting(known, name)) == 1:
            found[name] = fitting[0]
    return found


def _day(moment: datetime, zone: ZoneInfo) -> date:
    return (
        date.min if moment <= BEGINNING else date.max if moment >= FOREVER else moment.astimezone(zone).date()
    )


def _believed(cell: Cell, zone: ZoneInfo, is_date: bool) -> Believed:
    value: Amount | date | None = None
    if cell.number is not None:
        value = (
            parse_deadline(json.loads(cell.value), zone).astimezone(zone).date()
            if is_date
            else Amount(cell.number, cell.unit)
        )
    # A day takes the value that holds at its end.
    last = (
        date.max if cell.valid_to >= FOREVER else date.fromordinal(_day(cell.valid_to, zone).toordinal() - 1)
    )
    return Believed(_day(cell.valid_from, zone), last, value, cell.disputed, cell.unconfirmed, cell.claims)


def _payments(known: Knowledge, cells: Sequence[Cell], assigned: dict[str, str]) -> list[Payment]:
    """A reading that no person has confirmed settles nothing."""
    found: dict[str, Payment] = {}
    for cell in cells:
        if (
            cell.number is not None
            and cell.valid_from <= known.valid_at
            and not (cell.unconfirmed or cell.disputed)
        ):
            day, amount = _day(cell.valid_from, known.zone), Amount(cell.number, cell.unit)
            for claim in cell.claims:
                found.setdefault(claim, Payment(claim, day, amount, assigned.get(claim)))
    return list(found.values())


async def owed(known: Knowledge, last: date, beside: str | None = None) -> list[Owed]:
    """Every occurrence up to a day; or only those of one obligation and of others that share its payments."""
    open_ones = await schedules(known)
    beliefs = [each for s in open_ones.values() for each in (s.amount_from, s.due_from, s.settled_by) if each]
    subjects = await _subjects(known, beliefs)
    ids = {name: known.namer.predicate(name) for name in {END_DATE, *(each.predicate for each in beliefs)}}
    types = {each: (await known.declaration(each)).type for each in ids.values()}

    def entity(name: BeliefName | None) -> MentionGroup | None:
        return subjects.get(name.entity or name.subject) if name else None

    def place(name: BeliefName | None, predicate: str | None = None) -> tuple[str, str] | None:
        return (found.id, ids[predicate or name.predicate]) if name and (found := entity(name)) else None

    if beside:
        pool = place(open_ones[beside].settled_by) if beside in open_ones else None
        open_ones = {
            id: s for id, s in open_ones.items() if id == beside or (pool and place(s.settled_by) == pool)
        }
    if not open_ones:
        return []
    wanted = {
        at[0]
        for s in open_ones.values()
        for e in (s.amount_from, s.due_from, s.settled_by)
        if (at := place(e))
    }
    cells = defaultdict[tuple[str, str] | None, list[Cell]](list)
    async with snapshot(known, types, wanted) as found:
        for cell in await found.rows(wanted, now=False):
            if not cell.negated:
                cells[cell.entity, cell.predicate].append(cell)

    def timeline(at: tuple[str, str] | None) -> list[Believed]:
        return [_believed(cell, known.zone, types[cell.predicate] == "date") for cell in cells[at]]

    closed, assigned = [
        await known.db.mapping(str, str, _DECIDED, known.bind(event=event, field=field))
        for event, field in (("item.closed", "outcome"), ("payment.assigned", "occurrence"))
    ]
    # A payment may be assigned to a later day than is asked about, and must not count for an earlier one.
    reach = max([last, *(date.fromisoformat(each[-10:]) for each in assigned.values() if each)])
    today, result = _day(known.valid_at, known.zone), list[Owed]()
    pools = defaultdict[tuple[str, str] | None, list[Occurrence]](list)
    for id, schedule in open_ones.items():
        dates = timeline(place(schedule.due_from) or place(schedule.contract, END_DATE))
        own = obligations.occurrences(
            id, schedule, today, reach, timeline(place(schedule.amount_from)), dates
        )
        for each in own if closed else ():
            each.outcome = closed.get(each.id)
        pools[place(schedule.settled_by)] += own
        contract = entity(schedule.contract)
        result += [Owed(each, contract) for each in own if each.day <= last]
    for at, pooled in pools.items():
        if cells[at]:
            obligations.settle(pooled, _payments(known, cells[at], assigned))
    return result


async def woken(known: Knowledge) -> set[str]:
    """The occurrences that have woken the cortex."""
    return set(
        await known.db.column(
            """SELECT about || '@' || day FROM remarks, jsonb_array_elements_text(details -> 'days') day
               WHERE cortex = %(cortex)s AND event = 'wake.fired'""",
            known.bind(),
        )
    )


async def tracking(known: Knowledge, mentions: Iterable[str] | None = None) -> list[Tracking]:
    """Every obligation that was ever proposed or made for these contracts, or for any."""
    return await known.db.tuples(
        Tracking,
        """SELECT id, entities[1], details -> 'schedule' ->> 'repeat' IS NOT NULL,
                  accepted IS NULL AND closed IS NULL
           FROM items WHERE cortex = %(cortex)s AND scheduled AND details IS NOT NULL AND entities <> '{}'
           AND (%(mentions)s::text[] IS NULL OR entities && %(mentions)s)""",
        known.bind(mentions=None if mentions is None else list(mentions)),
    )


async def contracts_tracked(known: Knowledge) -> set[str]:
    """The entities whose amounts some obligation in force follows."""
    names = [each.amount_from for each in (await schedules(known)).values() if each.amount_from]
    found = await _subjects(known, names)
    return {found[key].id for each in names if (key := each.entity or each.subject) in found}
