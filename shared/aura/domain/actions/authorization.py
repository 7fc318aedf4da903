"""Whether an action may go on: the authorizer's decision, and the last check before the effect."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple

from aura.domain.actions.policy import Verdict
from aura.domain.actions.states import PENDING, ActionLifecycle
from aura.domain.events.actions import (
    ActionAuthorized,
    ActionAwaitingApproval,
    ActionDenied,
    ActionExpired,
    ActionStale,
    ActionStep,
)
from aura.domain.events.base import Reason


class Facts(NamedTuple):
    """All that the decision needs, as of one position."""

    id: str
    digest: str
    action: ActionLifecycle
    stale: str | None  # why its premises or its operation no longer hold
    verdict: Verdict
    policy_version: int
    over_limit: str | None
    approval_seconds: float


def authorize(facts: Facts, now: datetime, by: str) -> ActionStep | None:
    """The next step, or None while the action has to wait."""
    action, verdict = facts.action, facts.verdict
    if action.state not in PENDING:
        return None
    if refusal := _refusal(facts, by):
        return refusal
    approved_in_time = action.state == "awaiting_approval" and action.approved_digest == facts.digest
    if action.expired(now) and not approved_in_time:
        return ActionExpired(id=facts.id, by=by, content=Reason(reason=f"it was {action.state} for too long"))
    if action.state == "authorized" or (verdict.answer == "ask" and action.state != "proposed"):
        return None
    decision, expires_at = _decision(facts, by), now + timedelta(seconds=facts.approval_seconds)
    if verdict.answer == "ask":
        return ActionAwaitingApproval(**decision, expires_at=expires_at)
    if facts.over_limit:
        return ActionDenied(
            **decision | {"content": Reason(reason=facts.over_limit), "rules": ("(a limit)",)}
        )
    return ActionAuthorized(**decision, expires_at=expires_at)


def halt(facts: Facts, by: str) -> ActionStep | None:
    """The step that stops an authorized action, if policy, premises or limits have changed meanwhile."""
    if refusal := _refusal(facts, by):
        return refusal
    covered = facts.verdict.answer == "allow" and facts.action.authorized_digest == facts.digest
    cause = facts.over_limit if covered else "its authorization no longer covers it"
    return ActionStale(id=facts.id, by=by, content=Reason(reason=cause)) if cause else None


def _refusal(facts: Facts, by: str) -> ActionStep | None:
    if facts.stale:
        return ActionStale(id=facts.id, by=by, content=Reason(reason=facts.stale))
    return ActionDenied(**_decision(facts, by)) if facts.verdict.answer == "deny" else None


def _decision(facts: Facts, by: str) -> dict[str, Any]:
    return {
        "id": facts.id,
        "by": by,
        "digest": facts.digest,
        "policy_version": facts.policy_version,
        "rules": facts.verdict.rules,
        "content": Reason(reason=facts.verdict.reason),
    }
