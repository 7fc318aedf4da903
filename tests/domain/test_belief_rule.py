from hypothesis import given
from hypothesis import strategies as st

from aura.domain.beliefs import Decision, History, Rule, Statement
from aura.domain.periods import FOREVER, Period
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
    return History(
        statements, [Decision(order, str(w), str(x)) for order, (w, x) in enumerate(decisions)], Rule(single)
    )


def answer(belief):
    return belief.status, {int(word.id) for word in belief.words}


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
