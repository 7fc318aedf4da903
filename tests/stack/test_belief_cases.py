"""Worked cases of the belief rule, through the whole stack.
Dates are days of 2026 unless they give a year.
"""

import pytest

from tests.harness.phrases import state


class Case:
    def __init__(self, cortex, cardinality="one", type="text"):
        self.cortex = cortex
        if cardinality:
            cortex.declare_predicate("term", cardinality, type=type)

    def say(self, origin, said, value, start, end=None, **claim):
        return state(
            self.cortex,
            origin,
            "Deal",
            "term",
            value,
            full(said),
            valid_from=full(start),
            valid_to=full(end),
            **claim,
        )

    def now(self):
        return self.cortex.position

    def decide_for(self, claim):
        (contradiction,) = self.cortex.contradictions(state="open")
        self.cortex.resolve(contradiction.id, claim, "checked")

    def on(self, date, known_at=None):
        belief = self.cortex.belief("Deal", "term", valid_at=full(date), known_at=known_at)
        return belief.status, *sorted(side.value for side in belief.values)


def full(date):
    return f"2026-{date}" if date and len(date) == 5 else date


@pytest.fixture
def case(cortex):
    return Case(cortex)


def test_what_is_not_declared_gathers_values(cortex):
    case = Case(cortex, cardinality=None)
    case.say("crm", "02-01", "Brusnika", "02-01")
    case.say("crm", "03-01", "Veresk", "03-01")
    assert [case.on(d) for d in ("01-01", "02-15", "04-01")] == [
        ("unknown",),
        ("held", "Brusnika"),
        ("held", "Brusnika", "Veresk"),
    ]


def test_what_was_believed_before_late_news_can_still_be_read(case):
    case.say("crm", "01-10", "Lada", "01-10")
    then = case.now()
    case.say("crm", "04-05", "Mark", "04-01")
    assert case.on("04-03") == case.on("04-01") == ("held", "Mark")
    assert case.on("04-03", then) == case.on("03-31") == ("held", "Lada")


def test_the_order_of_telling_does_not_shape_the_timeline(case):
    case.say("landlord", "08-01", "130", "07-01")
    case.say("landlord", "08-02", "100", "01-01")
    case.say("landlord", "08-03", "120", "04-01")
    assert [case.on(d) for d in ("02-01", "05-01", "09-01")] == [
        ("held", "100"),
        ("held", "120"),
        ("held", "130"),
    ]


def test_a_change_for_one_month_touches_no_other(case):
    case.say("contract", "2025-12-20", "10%", "01-01", "2027-01-01")
    case.say("contract", "2025-12-20", "12%", "2027-01-01")
    then = case.now()
    case.say("contract", "05-20", "8%", "06-01", "07-01")
    assert case.on("05-31") == case.on("07-01") == case.on("06-15", then) == ("held", "10%")
    assert (case.on("06-15"), case.on("2027-02-01")) == (("held", "8%"), ("held", "12%"))
    assert [each.values[0].value for each in case.cortex.timeline("Deal", "term")] == [
        "10%",
        "8%",
        "10%",
        "12%",
    ]


def test_a_decision_ends_a_dispute_and_survives_a_repeat(case):
    contract = case.say("contract", "01-10", "480000", "01-10")
    case.say("crm", "02-01", "450000", "01-10")
    disputed = case.now()
    case.decide_for(contract)
    decided = case.now()
    case.say("crm", "03-01", "450000", "01-10")
    assert case.on("02-10", disputed) == ("disputed", "450000", "480000")
    assert case.on("02-10", decided) == case.on("02-10") == ("held", "480000")
    assert [each.state for each in case.cortex.contradictions()] == ["resolved"]


def test_two_spellings_of_an_amount_agree(cortex):
    case = Case(cortex, type="money")
    case.say("contract", "01-10", "480 000,00 руб.", "01-10")
    case.say("crm", "02-01", "480000 RUB", "01-10")
    assert case.on("03-01") == ("held", {"amount": "480000", "currency": "RUB"})
    assert not list(cortex.contradictions())


def test_one_period_may_begin_where_another_ends(case):
    case.say("contract", "01-01", "100", "01-01", "04-01")
    case.say("crm", "01-01", "120", "04-01")
    assert (case.on("03-31"), case.on("04-01")) == (("held", "100"), ("held", "120"))
    assert not list(case.cortex.contradictions())


def test_a_stranger_can_dispute_the_contract_but_not_replace_it(case):
    case.say("contract", "01-10", "account 111", "01-10")
    case.say("mail:stranger", "05-01", "account 999", "05-01")
    assert (case.on("04-30"), case.on("05-02")) == (
        ("held", "account 111"),
        ("disputed", "account 111", "account 999"),
    )


def test_what_a_retracted_addendum_hid_comes_back(case):
    contract = case.say("contract", "01-01", "2400", "01-01")
    addendum = case.say("addendum", "03-20", "2100", "02-01", supersedes=[contract])
    then = case.now()
    case.cortex.retract(addendum, "never signed")
    assert case.on("01-15", then) == case.on("03-01") == ("held", "2400")
    assert case.on("03-01", then) == ("held", "2100")


def test_saying_it_again_with_an_end_ends_it(case):
    case.say("crm", "01-10", "Lada", "01-10")
    then = case.now()
    case.say("crm", "05-01", "Lada", "01-10", "04-01")
    assert case.on("03-01") == case.on("06-01", then) == ("held", "Lada")
    assert case.on("06-01") == ("unknown",)


def test_a_denial_takes_one_value_out_of_several(cortex):
    case = Case(cortex, "many")
    case.say("crm", "01-01", "Brusnika", "01-01")
    case.say("crm", "01-01", "Veresk", "01-01")
    case.say("crm", "06-01", "Veresk", "06-01", negated=True)
    assert (case.on("05-01"), case.on("07-01")) == (("held", "Brusnika", "Veresk"), ("held", "Brusnika"))


def test_overruling_an_origin_does_not_bring_back_its_earlier_word(case):
    case.say("crm", "01-01", "100", "01-01")
    case.say("crm", "02-01", "90", "01-01")
    contract = case.say("contract", "02-02", "95", "01-01")
    then = case.now()
    case.decide_for(contract)
    assert (case.on("03-01", then), case.on("03-01")) == (("disputed", "90", "95"), ("held", "95"))


def test_when_a_successor_leaves_the_post_is_empty(case):
    case.say("crm", "01-01", "Lada", "01-01")
    case.say("crm", "04-01", "Mark", "04-01")
    case.say("crm", "06-01", "Mark", "04-01", "06-01")
    assert [case.on(d) for d in ("02-01", "05-01", "07-01")] == [
        ("held", "Lada"),
        ("held", "Mark"),
        ("unknown",),
    ]


def test_a_repeat_with_no_date_stays_overruled(case):
    crm = case.say("crm", "02-01", "450000", None)
    case.say("contract", "02-02", "480000", "01-10", supersedes=[crm])
    case.say("crm", "03-01", "450000", None)
    assert case.on("04-01") == ("held", "480000")


def test_an_origin_can_take_back_a_notice_for_a_later_date(case):
    notice = case.say("landlord", "03-01", "120", "04-01")
    then = case.now()
    case.say("landlord", "05-01", "110", "02-01", supersedes=[notice])
    assert (case.on("06-01", then), case.on("06-01")) == (("held", "120"), ("held", "110"))


def test_only_denials_are_held_with_no_value(cortex):
    case = Case(cortex, "many")
    case.say("crm", "01-01", "Veresk", "01-01", negated=True)
    assert case.on("02-01") == ("held",)


def test_known_to_have_none_differs_from_not_known(case):
    case.say("contract", "01-01", None, "01-01")
    assert (case.on("02-01"), case.on("2025-12-01")) == (("held", None), ("unknown",))


def test_two_answers_in_one_breath_are_a_dispute(case):
    first = case.say("contract", "01-01", "30 days", "01-01")
    case.say("contract", "01-01", "10 days", "01-01")
    assert case.on("02-01") == ("disputed", "10 days", "30 days")
    case.decide_for(first)
    assert case.on("02-01") == ("held", "30 days")
