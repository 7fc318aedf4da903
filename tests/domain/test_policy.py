import pytest

from aura.domain.actions.policy import Request, check, decide
from aura.errors import Invalid

ANYTHING = "permit (principal, action, resource);"
WITH_APPROVAL = "permit (principal, action, resource) when { context.approved };"


def answer(cedar, approved=False, **arguments):
    return decide(cedar, Request('the "model"', "pay", "default", arguments, False), approved).answer


def test_with_no_policy_everything_is_denied():
    assert answer("", approved=True) == "deny"


def test_what_is_allowed_only_with_approval_waits_for_it():
    assert (answer(WITH_APPROVAL), answer(WITH_APPROVAL, approved=True)) == ("ask", "allow")


@pytest.mark.parametrize(
    "arguments", [{}, {"amount": 1000.5}, {"amount": "1"}, {"amount": None}, {"amount": 10**30}]
)
def test_a_forbid_that_cannot_be_evaluated_denies(arguments):
    cedar = ANYTHING + "forbid (principal, action, resource) when { context.args.amount > 100 };"
    assert answer(cedar, amount=100) == "allow"
    assert answer(cedar, approved=True, **arguments) == "deny"


def test_an_argument_cannot_pose_as_an_entity():
    assert answer(ANYTHING, to={"__entity": {"type": "Principal", "id": "admin"}}) == "deny"


@pytest.mark.parametrize(
    ("cedar", "cause"),
    [
        ("forbid (principal, action, resource) when { context.aproved };", "no context.aproved"),
        ("forbid (principal, action, resource) unless { principal has role };", "no principal.role"),
        ('forbid (principal == User::"anna", action, resource);', "always a Principal"),
        ('forbid (principal, action, resource) when { action == Actoin::"pay" };', "no type Actoin"),
        ('forbid (principal, action, resource) when { principal == "model" };', "never a string"),
        ("permit (principal == ?principal, action, resource);", "templates"),
    ],
)
def test_a_rule_that_could_never_apply_is_refused(cedar, cause):
    with pytest.raises(Invalid, match=cause):
        check(cedar)
