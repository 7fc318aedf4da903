"""What is owed, added up by month."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal

from aura.api import DueMonth
from aura.domain.mind.obligations import Amount, Occurrence
from aura.store.knowledge import Knowledge
from aura.store.register.due import DueFilter, money, owed_as_asked


def _sums(amounts: Iterable[Amount | None]) -> list[object]:
    totals: dict[str, Decimal] = defaultdict(Decimal)
    for each in filter(None, amounts):
        totals[each.currency] += each.number
    return [money(Amount(number, currency)) for currency, number in sorted(totals.items()) if number]


async def months(known: Knowledge, asked: DueFilter) -> list[DueMonth]:
    """The earliest first. An occurrence that a person has closed is not outstanding."""
    by_month: dict[str, list[Occurrence]] = defaultdict(list)
    for each in await owed_as_asked(known, asked):
        by_month[each.occurrence.day.isoformat()[:7]].append(each.occurrence)
    today = known.valid_at.astimezone(known.zone).date()
    return [
        DueMonth(
            month=month,
            count=len(own),
            overdue=sum(each.status(today) == "overdue" for each in own),
            amount=_sums(each.amount for each in own),
            paid=_sums(each.paid for each in own),
            outstanding=_sums(each.outstanding for each in own if not each.outcome),
            disputed=sum(len(each.amounts) > 1 for each in own),
            unknown=sum(not each.amounts for each in own),
        )
        for month, own in sorted(by_month.items())
    ]
