from datetime import date
from decimal import Decimal

import pytest

from aura.domain.knowledge.payments import contracts_named
from aura.domain.mind.obligations import Amount, BeliefName, Believed, Payment, Schedule, occurrences, settle
from aura.domain.mind.schedules import check_rule, days_of, monthly_on, shifted
from aura.errors import Invalid
from aura.language.durations import parse_duration

day = date.fromisoformat
TODAY = day("2026-04-20")
RENT = BeliefName(subject="Lease", predicate="rent")


def eur(number):
    return Amount(Decimal(number), "EUR")


def held(value, first="2026-01-01", last="9999-12-31", disputed=False):
    return Believed(day(first), day(last), value, disputed, False, [])


def rents(amounts, ends=()):
    schedule = Schedule.model_validate({"repeat": monthly_on(5), "from": "2026-01-01", "amount_from": RENT})
    return occurrences("itm", schedule, TODAY, day("2026-05-31"), amounts, ends)


def paid(owed, *payments):
    settle(owed, [Payment(str(n), day(on), amount, *rest) for n, (on, amount, *rest) in enumerate(payments)])
    return [each.paid and int(each.paid.number) for each in owed]


def test_each_occurrence_takes_the_amount_of_its_own_day_and_none_comes_after_the_end():
    owed = rents([held(eur(100), last="2026-02-28"), held(eur(120), "2026-03-01")], [held(day("2026-04-04"))])
    assert [(str(each.day), each.amount) for each in owed] == [
        ("2026-01-05", eur(100)),
        ("2026-02-05", eur(100)),
        ("2026-03-05", eur(120)),
    ]


def test_payments_settle_the_oldest_first_and_the_rest_of_one_carries_over():
    owed = rents([held(eur(100))])
    assert paid(owed, ("2026-03-04", eur(100)), ("2026-03-04", eur(150))) == [100, 100, 50, None, None]
    assert [each.status(TODAY) for each in owed] == ["paid", "paid", "overdue", "overdue", "upcoming"]


def test_a_person_may_say_which_one_a_payment_settles():
    assert paid(rents([held(eur(100))]), ("2026-03-04", eur(130), "itm@2026-03-05"))[:3] == [30, None, 100]


def test_another_currency_and_a_payment_long_before_the_start_settle_nothing():
    assert not any(
        paid(rents([held(eur(100))]), ("2026-01-04", Amount(Decimal(100), "USD")), ("2025-11-05", eur(100)))
    )


def test_a_refund_reopens_the_latest_that_was_paid():
    assert paid(rents([held(eur(100))]), ("2026-01-04", eur(200)), ("2026-02-01", eur(-60)))[:2] == [100, 40]


@pytest.mark.parametrize("months", [1, 5])
def test_the_refund_of_a_double_payment_leaves_the_month_paid_however_far_one_looks(months):
    twice = [("2026-01-04", eur(100)), ("2026-01-05", eur(100)), ("2026-01-09", eur(-100))]
    assert paid(rents([held(eur(100))])[:months], *twice) == [100, None, None, None, None][:months]


def test_a_payment_that_is_reversed_on_its_own_day_settles_nothing():
    assert not any(paid(rents([held(eur(100))]), ("2026-01-04", eur(-100)), ("2026-01-04", eur(100))))


def test_a_disputed_amount_is_never_called_paid():
    owed = rents([held(eur(120), disputed=True), held(eur(100), disputed=True)])
    paid(owed, ("2026-01-04", eur(100)))
    assert (owed[0].status(TODAY), owed[0].flags, owed[1].status(TODAY)) == (
        "disputed",
        ["amount_disputed"],
        "overdue",
    )


def test_an_unknown_amount_is_flagged_and_a_rent_of_none_is_not_owed():
    owed = rents([held(None, "2026-02-01", "2026-02-28"), held(eur(100), "2026-03-01")])
    assert [(each.day.month, each.flags) for each in owed[:2]] == [(1, ["amount_unknown"]), (3, [])]


def test_the_thirty_first_is_the_last_day_of_a_shorter_month():
    assert [each.day for each in days_of(monthly_on(31), day("2026-01-01"), day("2026-04-30"))] == [
        31,
        28,
        31,
        30,
    ]


@pytest.mark.parametrize(
    ("length", "wanted"),
    [("45 days", "2027-01-14"), ("2 months", "2026-12-28"), ("3 business days", "2027-02-24")],
)
def test_a_deadline_is_counted_back(length, wanted):
    assert shifted(day("2027-02-28"), parse_duration(length), forwards=False) == day(wanted)


@pytest.mark.parametrize(
    "rule",
    [
        "monthly",
        "FREQ=SECONDLY",
        "FREQ=DAILY;BYHOUR=1",
        "FREQ=DAILY;INTERVAL=0",
        "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30",
        "FREQ=MONTHLY;BYDAY=XX",
        "FREQ=MONTHLY;COUNT=2;UNTIL=20270101",
        "FREQ=MONTHLY;BYMONTHDAY=40",
    ],
)
def test_a_rule_that_gives_no_days_is_refused(rule):
    with pytest.raises(Invalid, match="repeat: "):
        check_rule(rule, day("2026-01-01"))


@pytest.mark.parametrize(
    ("purpose", "names", "sure"),
    [
        ("Оплата по дог. 41/26 от 20.01.2026 за март, в т.ч. НДС 20%", ["Договор 41/26"], 1),
        ("Аренда март дог 08/25 часть 1", ["Договор 08/25"], 1),
        ("Rent L-2024-07, March", ["L-2024-07"], 0),
        ("Оплата по счету № 17/25 от 2026-03-01", [], 0),
        ("Оплата по сч. 17/25 от 01.03.2026", [], 0),
        ("Оплата по с/ф 17/25, по акту 08/25", [], 0),
        ("Оплата по счетам 17/25, 18/25 по дог. 41/26", ["Договор 41/26"], 1),
        ("inv. 17/25", [], 0),
        ("Услуги связи за 08/25", [], 0),
        ("Аренда за 03/26 по дог.42/26, 03/2026", ["Договор 42/26", "03/2026"], 1),
        ("по дог. 41/26 и 99/26", ["Договор 41/26", "Договор 99/26"], 2),
        ("по договорам № 41/26, № 99/26", ["Договор № 41/26", "Договор № 99/26"], 2),
    ],
)
def test_a_purpose_names_contracts_and_not_invoices_or_dates(purpose, names, sure):
    ways, count = contracts_named(purpose)
    assert ([each[:2][-1] for each in ways], count) == (names, sure)
