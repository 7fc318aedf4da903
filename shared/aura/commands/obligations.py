"""Obligations with a schedule: checking one, proposing them from a contract, and waking when overdue."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from aura.api import Tracked
from aura.commands.decisions import Ruling, commit_decision
from aura.core import Core
from aura.domain.events import Event
from aura.domain.events.mind import ItemAccepted, ItemContent, ItemOpened, WakeFired
from aura.domain.events.reality import ClaimAsserted
from aura.domain.inputs import at_field
from aura.domain.knowledge.values import parse_value
from aura.domain.mind import obligations as terms
from aura.domain.mind.obligations import Amount, BeliefName, Schedule
from aura.domain.mind.proposals import ObligationProposal, Watched
from aura.domain.mind.schedules import check_rule, days_of, monthly_on, shifted
from aura.domain.names import fresh_id
from aura.domain.register.cells import measure
from aura.errors import Invalid
from aura.language.dates import parse_day, parse_deadline, parse_moment
from aura.language.durations import parse_duration
from aura.language.text import normal
from aura.store.knowledge import Knowledge
from aura.store.queries import entities
from aura.store.register import obligations, rents
from aura.store.register.due import USUAL_HORIZON

TRACKED_IN_A_COMMIT = 500


def first_day(known: Knowledge, text: str, field: str) -> date:
    with at_field(field):
        return parse_moment(text, known.zone)[0].astimezone(known.zone).date()


def _last_day(known: Knowledge, text: str, field: str) -> date:
    with at_field(field):
        return parse_deadline(text, known.zone).astimezone(known.zone).date()


def check_days(known: Knowledge, repeat: str, start: date) -> None:
    check_rule(repeat, start)
    days_of(repeat, start, known.valid_at.date() + 5 * USUAL_HORIZON)


async def _belief(known: Knowledge, named: Watched | None, field: str, *types: str) -> BeliefName | None:
    if named is None:
        return None
    declared = (await known.declaration(known.namer.predicate(named.predicate))).type
    # An undeclared predicate can still hold money, sent as an object.
    if declared not in types and (declared or "money" not in types):
        advice = f"declare it with `aura predicate set {named.predicate} --type {types[0]}`"
        raise Invalid(f"{field}: {named.predicate} must hold {' or '.join(types)}; {advice}")
    outside = [f"{scheme}:{value}" for scheme, value in named.subject.ids.items()]
    found = await entities.find(known, next(iter(outside), named.subject.name))
    more = named.model_dump(include={"before", "after"})
    return BeliefName(
        subject=named.subject.name, predicate=named.predicate, entity=found and found.id, **more
    )


async def schedule_of(known: Knowledge, proposal: ObligationProposal) -> Schedule:
    start = proposal.start or (proposal.repeat and proposal.due)
    schedule = Schedule(
        repeat=proposal.repeat,
        until=_last_day(known, proposal.until, "until") if proposal.until else None,
        day=_last_day(known, proposal.due, "due") if proposal.due and not proposal.repeat else None,
        due_from=await _belief(known, proposal.due_from, "due_from", "date"),
        amount_from=await _belief(known, proposal.amount_from, "amount_from", "money", "number"),
        settled_by=await _belief(known, proposal.settled_by, "settled_by", "money", "number"),
    )
    schedule.start = first_day(known, start, "from") if start else None
    if schedule.repeat and schedule.start:
        check_days(known, schedule.repeat, schedule.start)
        if schedule.until and schedule.until < schedule.start:
            raise Invalid("until: is before `from`")
    if counted := schedule.due_from:
        with at_field("due_from"):
            if counted.before and counted.after:
                raise Invalid("give `before` or `after`, not both")
            shifted(known.valid_at.date(), parse_duration(counted.before or counted.after or "0 days"), True)
    if proposal.amount is not None:
        with at_field("amount"):
            size = measure(parse_value(proposal.amount, "money").data, "money")
        schedule.amount = Amount(size.number or Decimal(), size.unit)
    return schedule


def particulars(debtor: str, creditor: str, schedule: Schedule) -> dict[str, Any]:
    """The fields of its `item.opened`."""
    kept = schedule.model_dump(mode="json", exclude_none=True)
    return {
        "details": {"debtor": debtor, "creditor": creditor, "schedule": kept},
        "scheduled": True,
        "entities": tuple(each.entity for each in [schedule.contract] if each and each.entity),
    }


def _opened(text: str, said: Mapping[str, Any], schedule: Schedule, **more: Any) -> ItemOpened:
    own = particulars(
        said.get(terms.TENANT) or "the tenant", said.get(terms.LANDLORD) or "the landlord", schedule
    )
    content = ItemContent(text=text, details=own.pop("details"))
    return ItemOpened(id=fresh_id("itm"), kind="obligation", content=content, **own, **more)


def _in_its_language(name: str, said: Mapping[str, Any], english: str, russian: str) -> str:
    """A contract that is known by a bare number has the language of its parties' names."""
    names = f"{name} {said.get(terms.TENANT)} {said.get(terms.LANDLORD)}"
    return f"{russian if re.search('[а-яё]', names.lower()) else english}: {name}"


def _rent(contract: BeliefName, said: Mapping[str, Any], day: int, start: date, **more: Any) -> ItemOpened:
    schedule = Schedule(
        repeat=monthly_on(day),
        amount_from=contract,
        settled_by=contract.model_copy(update={"predicate": terms.PAYMENT}),
    )
    schedule.start = start
    return _opened(_in_its_language(contract.subject, said, "Rent", "Арендная плата"), said, schedule, **more)


def _payment_day(value: object) -> int | None:
    return int(value) if isinstance(value, str) and value.isdecimal() and 1 <= int(value) <= 31 else None


def _is_a_term(claim: ClaimAsserted) -> bool:
    return claim.mode in ("stated", "inferred") and not (claim.negated or claim.revises)


async def proposed(known: Knowledge, events: Sequence[Event], tick: str, by: str) -> list[ItemOpened]:
    """From what a tick has read: the rent on its day, and the last day to give notice. Each once."""
    read = defaultdict[str, dict[str, ClaimAsserted]](dict)
    for claim in events:
        if isinstance(claim, ClaimAsserted) and claim.content and _is_a_term(claim):
            read[claim.subject.id].setdefault(normal(claim.content.predicate), claim)
    found = []
    for mention, claims in read.items():
        said = {name: each.content.value for name, each in claims.items() if each.content}
        if (
            not (trigger := claims.get(terms.PAYMENT_DAY) or claims.get(terms.NOTICE_PERIOD))
            or not trigger.content
        ):
            continue
        members = await known.would_join(trigger.subject, trigger.link_keys.get(mention, ()))
        made = {each.repeats for each in await obligations.tracking(known, members)}
        contract = BeliefName(subject=trigger.content.subject.name, predicate=terms.RENT, entity=mention)
        sources = tuple(sorted({source for each in claims.values() for source in each.sources}))
        author: dict[str, Any] = {"by": by, "tick": tick, "sources": sources}
        if (day := _payment_day(said.get(terms.PAYMENT_DAY))) and said.get(terms.RENT) and True not in made:
            start = claims[terms.RENT].valid_from.astimezone(known.zone).date()
            with suppress(Invalid):
                start = parse_day(str(said.get(terms.START_DATE))).first
            found.append(
                _rent(contract, said, day, start, premises=(claims[terms.PAYMENT_DAY].id,), **author)
            )
        if said.get(terms.END_DATE) and said.get(terms.NOTICE_PERIOD) and False not in made:
            with suppress(Invalid):  # a notice in hours gives no day
                shifted(known.valid_at.date(), parse_duration(before := said[terms.NOTICE_PERIOD]), False)
                counted = contract.model_copy(update={"predicate": terms.END_DATE, "before": before})
                text = _in_its_language(
                    contract.subject, said, "Last day for notice", "Последний день для уведомления"
                )
                parties = {
                    terms.TENANT: said.get(terms.TENANT, "a party"),
                    terms.LANDLORD: said.get(terms.LANDLORD, "the other"),
                }
                premises = (claims[terms.NOTICE_PERIOD].id,)
                found.append(_opened(text, parties, Schedule(due_from=counted), premises=premises, **author))
    return found


async def track_rents(core: Core, cortex: str, start: str, day: int | None, by: str) -> Tracked:
    """Every contract with a rent on that day or later gets a monthly obligation, unless it has or had one."""
    result = Tracked(position=0)
    rented: list[rents.Rented] = []

    async def decide(known: Knowledge) -> Ruling:
        first = first_day(known, start, "from")
        check_days(known, monthly_on(1), first)
        if not (await known.declaration(known.namer.predicate(terms.RENT))).type:
            raise Invalid("there is no predicate `rent`; run `aura predicate load contracts`")
        if not rented:  # once, however many commits it takes
            rented.extend([each async for each in rents.rented(known, first)])
        earlier = [each for each in await obligations.tracking(known) if each.repeats]
        groups = await known.entities({each.mention for each in earlier})
        made = {groups[each.mention].id for each in earlier if each.mention in groups}
        firsts = {each.contract.entity: each.first for each in rented}
        starts = {mention: firsts.get(group.id, first) for mention, group in groups.items()}
        events[:] = [
            ItemAccepted(id=each.item, by=by, start=starts.get(each.mention, first))
            for each in earlier
            if each.is_proposed
        ]
        untracked = [
            (each, _payment_day(each.said.get(terms.PAYMENT_DAY)) or day)
            for each in rented
            if each.contract.entity not in made
        ]
        result.no_payment_day = [each.contract.subject for each, own_day in untracked if not own_day]
        some = [(each, own_day) for each, own_day in untracked if own_day]
        some = some[: max(0, TRACKED_IN_A_COMMIT - len(events))]
        placed = await known.placed([claim for each, _ in some for claim in each.claims])
        for (contract, said, claims, own_first), own_day in some:
            sources = {source for each in claims for source in placed[each].sources}
            events.append(_rent(contract, said, own_day, own_first, by=by, sources=tuple(sorted(sources))))
        return Ruling("", events)

    events: list[Event] = []
    while True:
        result.position = (await commit_decision(core, cortex, decide)).position
        result.tracked += len(events)
        if len(events) < TRACKED_IN_A_COMMIT:
            return result


async def newly_overdue(known: Knowledge) -> list[WakeFired]:
    today = known.valid_at.astimezone(known.zone).date()
    woken, days = await obligations.woken(known), defaultdict[str, list[date]](list)
    for each, _ in await obligations.owed(known, today - timedelta(days=1)):
        if each.status(today) == "overdue" and each.id not in woken:
            days[each.item].append(each.day)
    return [WakeFired(id=item, days=tuple(own)) for item, own in days.items()]
