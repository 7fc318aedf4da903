from datetime import UTC, datetime, timedelta

import pytest

from aura.domain.actions.authorization import Facts, authorize, halt
from aura.domain.actions.policy import Verdict
from aura.domain.actions.states import ActionLifecycle
from aura.domain.events.actions import ActionApproved, ActionRejected
from aura.domain.events.base import Reason
from aura.errors import Conflict

NOW = datetime(2026, 3, 1, tzinfo=UTC)
LATER = NOW + timedelta(days=9)


def facts(action, answer, stale=None, over_limit=None):
    verdict = Verdict(answer=answer, rules=("a rule",), reason="the policy says so")
    return Facts("act_1", "digest", action, stale, verdict, 1, over_limit, approval_seconds=60)


def after(answer, approved=False):
    action = ActionLifecycle()
    action.take(authorize(facts(action, answer), NOW, "authorizer"))
    if approved:
        action.approve(ActionApproved(id="act_1", by="anna", digest="digest"), "digest", "model", NOW)
    return action


@pytest.mark.parametrize(
    ("answer", "troubles", "state"),
    [
        ("allow", {}, "authorized"),
        ("ask", {}, "awaiting_approval"),
        ("deny", {}, "denied"),
        ("allow", {"over_limit": "the limit is reached"}, "denied"),
        ("ask", {"over_limit": "the limit is reached"}, "awaiting_approval"),
        ("allow", {"stale": "its premise was retracted"}, "stale"),
    ],
)
def test_a_proposal_takes_its_first_step(answer, troubles, state):
    assert (
        authorize(facts(ActionLifecycle(), answer, **troubles), NOW, "authorizer").name == f"action.{state}"
    )


def test_an_action_waits_for_a_person_until_it_expires():
    assert authorize(facts(after("ask"), "ask"), NOW, "authorizer") is None
    assert authorize(facts(after("ask"), "ask"), LATER, "authorizer").name == "action.expired"


def test_an_approval_in_time_counts_though_the_authorizer_is_late():
    assert (
        authorize(facts(after("ask", approved=True), "allow"), LATER, "authorizer").name
        == "action.authorized"
    )


def test_an_ended_action_takes_no_step():
    assert authorize(facts(after("deny"), "allow"), NOW, "authorizer") is None


def test_an_effect_needs_an_authorization_that_still_covers_it():
    assert halt(facts(after("allow"), "allow"), "adapters") is None
    for changed in (
        facts(ActionLifecycle(), "allow"),
        facts(after("allow"), "ask"),
        facts(after("allow"), "allow", over_limit="lowered"),
    ):
        assert halt(changed, "adapters").name == "action.stale"


def test_a_rejection_that_raced_an_approval_is_told_who_approved():
    action, rejection = (
        after("ask", approved=True),
        ActionRejected(id="act_1", by="boris", content=Reason(reason="no")),
    )
    with pytest.raises(Conflict, match="anna has just approved"):
        action.reject(rejection, saw_approval=False)
    action.reject(rejection, saw_approval=True)
    with pytest.raises(Conflict, match=r"rejected \(by boris\)"):
        action.take(ActionApproved(id="act_1", by="anna", digest="digest"))


def test_a_copy_of_an_aggregate_leaves_the_original_alone():
    waiting = after("ask")
    waiting.decided()
    waiting.copy().take(ActionRejected(id="act_1", by="boris", content=Reason(reason="no")))
    assert (waiting.state, waiting.decided()) == ("awaiting_approval", [])
