from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aura.domain.knowledge.beliefs import ClaimHistory, Decision, Rule, Statement, by_value
from aura.domain.knowledge.periods import ALWAYS, FOREVER, Period
from aura.domain.knowledge.timelines import Held, stretches
from aura.domain.register.cells import standings
from tests.harness import reference
from tests.harness.reference import DAYS, day, histories, live, seeded


def history(claims, decisions, single):
    statements = [
        Statement(
            str(c.id),
            c.origin,
            c.value,
            Period(day(c.start), FOREVER if c.end is None else day(c.end)),
            day(c.said),
            c.undated,
            c.negated,
        )
        for c in claims
    ]
    return ClaimHistory(
        statements, [Decision(order, str(w), str(x)) for order, (w, x) in enumerate(decisions)], Rule(single)
    )


def answer(belief):
    return belief.status, {int(word.id) for word in belief.words}


@seeded(300)
@given(histories(), st.booleans())
def test_stretches_joined_from_rows_equal_those_of_the_rule(steps, single):
    known = history(*live(steps), single)
    rows = [
        Held(*period, each.key, each.negated, each.disputed, list(each.claims))
        for period, each in standings(known.timeline(), single)
    ]
    assert [
        (period, any(row.disputed for row in held), {(row.key, row.negated): row.claims for row in held})
        for period, held in stretches(rows, ALWAYS)
    ] == [
        (
            period,
            belief.status == "disputed",
            {
                (v, no): [w.id for w in words]
                for no in (False, True)
                for v, words in belief.values(no).items()
            },
        )
        for period, belief in by_value(known.timeline())
    ]


@seeded(1000)
@given(histories(), st.booleans(), st.randoms(use_true_random=False))
def test_the_rule_equals_its_obvious_form_in_any_order_of_arrival(steps, single, random):
    claims, decisions = live(steps)
    shuffled = history(random.sample(claims, len(claims)), decisions, single)
    timeline = list(shuffled.timeline())
    for t in DAYS:
        expected = reference.belief(claims, decisions, single, t)
        assert answer(shuffled.at(day(t))) == expected
        assert [answer(belief) for period, belief in timeline if period.holds(day(t))] == [expected]


def said(name, value, month, start=1, end=None, **marks):
    def first(of):
        return datetime(2026, of, 1, tzinfo=UTC)

    return Statement(
        name, "contract", value, Period(first(start), first(end) if end else FOREVER), first(month), **marks
    )


@pytest.mark.parametrize(
    "reading",
    [
        said("new", "8", 5, provisional=True),
        said("new", "8", 5, start=6, provisional=True),
        said("new", "10", 5, end=6, provisional=True),
    ],
    ids=["restates", "succeeds", "ends"],
)
@pytest.mark.parametrize(("confirmed", "protected"), [(False, False), (True, False), (False, True)])
def test_an_unconfirmed_reading_only_disputes_what_is_confirmed_or_protected(reading, confirmed, protected):
    old, july = said("old", "10", 1, confirmed=confirmed), datetime(2026, 7, 1, tzinfo=UTC)
    for decisions in ([], [Decision(1, "new", "old")]):
        belief = ClaimHistory([old, reading], decisions, Rule(True, protected)).at(july)
        assert (belief.status == "disputed") == (old in belief.words) == (confirmed or protected)
    vouched = replace(reading, provisional=False, confirmed=True)
    assert old not in ClaimHistory([old, vouched], [], Rule(True, protected)).at(july).words
