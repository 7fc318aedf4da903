"""What is owed on each due day, and which payments settle it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from aura.domain.mind.schedules import days_of, shifted
from aura.language.durations import parse_duration

# The predicates of the `contracts` vocabulary that obligations know by name.
END_DATE, RENT, PAYMENT, PAYMENT_DAY = "end_date", "rent", "payment", "payment_day"
NOTICE_PERIOD, START_DATE, TENANT, LANDLORD = "notice_period", "start_date", "tenant", "landlord"

PAID_AHEAD = timedelta(days=14)  # a payment older than this before `from` was for something earlier

Status = Literal["upcoming", "overdue", "paid", "disputed", "closed"]


class BeliefName(BaseModel):
    subject: str
    predicate: str
    entity: str | None = None  # a mention, where the subject was known when the obligation was made
    before: str | None = None
    after: str | None = None


class Amount(NamedTuple):
    number: Decimal
    currency: str  # empty for a plain number


class Schedule(BaseModel):
    """As it is kept in an item's details."""

    model_config = ConfigDict(populate_by_name=True, serialize_by_alias=True)

    repeat: str | None = None
    start: date | None = Field(default=None, alias="from")
    until: date | None = None
    day: date | None = None  # of one that falls due once
    due_from: BeliefName | None = None
    amount: Amount | None = None
    amount_from: BeliefName | None = None
    settled_by: BeliefName | None = None

    @property
    def contract(self) -> BeliefName | None:
        return self.amount_from or self.due_from or self.settled_by


class Believed(NamedTuple):
    """One value of a belief, on the days from `first` to `last`."""

    first: date
    last: date
    value: Amount | date | None
    disputed: bool
    unconfirmed: bool
    claims: Sequence[str]


class Payment(NamedTuple):
    claim: str
    day: date
    amount: Amount
    assigned: str | None = None  # the occurrence that a person named


@dataclass(slots=True)
class Occurrence:
    item: str
    day: date
    amounts: list[Amount] = field(default_factory=list)  # several where disputed, the least first
    claims: Sequence[str] = ()
    flags: list[str] = field(default_factory=list)
    paid_from: date = date.min
    paid: Amount | None = None
    payments: list[str] = field(default_factory=list)
    outcome: str | None = None  # where a person closed it

    @property
    def id(self) -> str:
        return f"{self.item}@{self.day}"

    @property
    def amount(self) -> Amount | None:
        """Of a disputed amount, the part that every side owes."""
        return self.amounts[0] if self.amounts else None

    @property
    def outstanding(self) -> Amount | None:
        if not self.amount:
            return None
        return self.amount._replace(
            number=max(self.amount.number - (self.paid or _NOTHING).number, Decimal())
        )

    @property
    def is_covered(self) -> bool:
        """With no amount to go by, one payment covers it."""
        return not self.outstanding.number if self.outstanding else bool(self.paid)

    def status(self, today: date) -> Status:
        if self.outcome:
            return "closed"
        if self.is_covered:
            return "disputed" if len(self.amounts) > 1 else "paid"
        return "overdue" if self.day < today else "upcoming"


_NOTHING = Amount(Decimal(), "")


def _on(timeline: Sequence[Believed], day: date) -> list[Believed]:
    return [each for each in timeline if each.first <= day <= each.last]


def _nearest(timeline: Sequence[Believed], day: date) -> list[Believed]:
    """A date such as the last day of a lease still counts outside the time for which it was stated."""
    earlier = [min(each.last, day) for each in timeline if each.first <= day]
    near = max(earlier) if earlier else min((each.first for each in timeline), default=day)
    return [each for each in _on(timeline, near) if isinstance(each.value, date)]


def _dates(values: Sequence[Believed]) -> list[date]:
    return sorted(each.value for each in values if isinstance(each.value, date))


def _doubts(what: str, values: Sequence[Believed]) -> list[str]:
    disputed, unconfirmed = any(each.disputed for each in values), any(each.unconfirmed for each in values)
    return [f"{what}_disputed"] * disputed + [f"{what}_unconfirmed"] * unconfirmed


def occurrences(
    item: str,
    schedule: Schedule,
    today: date,
    last: date,
    amounts: Sequence[Believed],
    dates: Sequence[Believed],
) -> list[Occurrence]:
    """`dates` is the belief that a deadline is counted from, or else the contract's end."""
    found: list[Occurrence] = []
    if counted := schedule.due_from:
        if days := _dates(values := _nearest(dates, today)):
            length = parse_duration(counted.before or counted.after or "0 days")
            claims = [claim for each in values for claim in each.claims]
            day = shifted(days[0], length, forwards=not counted.before)
            found = [Occurrence(item, day, claims=claims, flags=_doubts("date", values))]
    elif schedule.repeat and schedule.start:
        for day in days_of(schedule.repeat, schedule.start, min(last, schedule.until or last)):
            ends = _dates(_nearest(dates, day))
            if not (ends and ends[-1] < day) and not (amounts and all(each.last < day for each in amounts)):
                found.append(Occurrence(item, day, flags=["end_disputed"] * bool(ends and ends[0] < day)))
    elif schedule.day:
        found = [Occurrence(item, schedule.day)]
    return [each for each in found if each.day <= last and _priced(each, schedule, amounts)]


def _priced(occurrence: Occurrence, schedule: Schedule, amounts: Sequence[Believed]) -> bool:
    """False where it is known that nothing is owed."""
    if schedule.start:
        occurrence.paid_from = schedule.start - PAID_AHEAD
    if not schedule.amount_from:
        occurrence.amounts = [schedule.amount] if schedule.amount else []
        return True
    values = _on(amounts, occurrence.day)
    occurrence.amounts = sorted(each.value for each in values if isinstance(each.value, Amount))
    occurrence.claims = [*occurrence.claims, *(claim for each in values for claim in each.claims)]
    occurrence.flags += _doubts("amount", values) if values else ["amount_unknown"]
    return bool(occurrence.amounts) or not values


def settle(owed: Sequence[Occurrence], payments: Sequence[Payment]) -> None:
    """A payment goes first where a person put it. What is left of it goes to the oldest that is open."""
    waiting = sorted((each for each in owed if not each.outcome), key=lambda each: (each.day, each.item))
    by_id, rests = {each.id: each for each in waiting}, []
    # On one day, what came in counts before what went back.
    for payment in sorted(payments, key=lambda each: (each.day, each.amount.number < 0, each.claim)):
        named = by_id.get(payment.assigned or "")
        rests.append(
            (payment, _pay(named, payment, payment.amount.number) if named else payment.amount.number)
        )
    counted_from = min((each.paid_from for each in owed), default=date.min)
    spare = defaultdict[str, Decimal](Decimal)  # paid beyond all that is owed, in each currency
    for payment, rest in rests:
        currency = payment.amount.currency
        if rest < 0:
            returned = min(-rest, spare[currency])
            spare[currency] -= returned
            _take_back(waiting, payment, -rest - returned)
        for occurrence in waiting:
            if rest <= 0:
                break
            if payment.day >= occurrence.paid_from:
                rest = _pay(occurrence, payment, rest)
        if rest > 0 and payment.day >= counted_from:
            spare[currency] += rest


def _pay(occurrence: Occurrence, payment: Payment, rest: Decimal) -> Decimal:
    """Returns what is left. Money in another currency settles nothing."""
    wanted = occurrence.outstanding
    if occurrence.is_covered or rest <= 0 or (wanted and wanted.currency != payment.amount.currency):
        return rest
    part = min(rest, wanted.number) if wanted else rest
    occurrence.paid = Amount((occurrence.paid or _NOTHING).number + part, payment.amount.currency)
    occurrence.payments.append(payment.claim)
    return rest - part


def _take_back(owed: Sequence[Occurrence], refund: Payment, rest: Decimal) -> None:
    """What a negative payment takes beyond any overpayment reopens the latest that was paid."""
    for occurrence in reversed(owed):
        paid = occurrence.paid
        if rest and paid and paid.currency == refund.amount.currency and refund.day >= occurrence.paid_from:
            part = min(rest, paid.number)
            occurrence.paid = paid._replace(number=paid.number - part) if part < paid.number else None
            occurrence.payments.append(refund.claim)
            rest -= part
