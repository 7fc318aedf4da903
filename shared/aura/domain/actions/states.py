"""One action: which step may follow which."""

from datetime import datetime
from typing import Any, ClassVar, Literal, get_args

from eventsourcing.domain import event

from aura.domain.aggregate import LogAggregate
from aura.domain.events import Event
from aura.domain.events.actions import (
    ActionApproved,
    ActionAuthorized,
    ActionAwaitingApproval,
    ActionDenied,
    ActionExpired,
    ActionFailed,
    ActionRejected,
    ActionStale,
    ActionStarted,
    ActionStep,
    ActionSucceeded,
    ActionUnknown,
)
from aura.domain.events.charter import Operation
from aura.domain.names import Namer
from aura.errors import Conflict, Forbidden
from aura.language.text import canonical

State = Literal[
    "proposed",
    "denied",
    "awaiting_approval",
    "rejected",
    "expired",
    "stale",
    "authorized",
    "started",
    "succeeded",
    "failed",
    "unknown",
]
STATES: tuple[str, ...] = get_args(State)
PENDING = ("proposed", "awaiting_approval", "authorized")
UNFINISHED = (*PENDING, "started")

_MAY_FOLLOW = {
    "denied": PENDING,
    "stale": PENDING,
    "rejected": PENDING,
    "expired": ("awaiting_approval", "authorized"),
    "awaiting_approval": ("proposed",),
    "approved": ("awaiting_approval",),
    "authorized": ("proposed", "awaiting_approval"),
    "started": ("authorized", "started"),
    "succeeded": ("started", "unknown"),
    "failed": ("started", "unknown"),
    "unknown": UNFINISHED,  # after a restore, any of them may have run
}
_ENDINGS = (
    ActionDenied,
    ActionRejected,
    ActionExpired,
    ActionStale,
    ActionSucceeded,
    ActionFailed,
    ActionUnknown,
)


def step_name(step: Event) -> str:
    return step.name.removeprefix("action.")


def decisions_open(state: str, is_approved: bool) -> list[str]:
    """What a person may do with an action. To withdraw is to reject one that was already let through."""
    if state == "awaiting_approval" and not is_approved:
        return ["approve", "reject", "revise"]
    if state in PENDING:
        return ["withdraw"]
    return ["settle"] if state == "unknown" else []


def digest_of(name: str, operation: Operation, arguments: dict[str, Any], namer: Namer) -> str:
    """Binds an approval to the arguments and to where they go."""
    return namer.hash("action", name, operation.adapter, canonical(operation.settings), canonical(arguments))


class ActionLifecycle(LogAggregate):
    def __init__(self) -> None:
        self.state = "proposed"
        self.approved_digest: str | None = None
        self.approved_by: str | None = None
        self.authorized_digest: str | None = None
        self.expires_at: datetime | None = None
        self.attempts = 0
        self.last_by: str | None = None

    def take(self, step: ActionStep) -> None:
        if self.state not in _MAY_FOLLOW[step_name(step)]:
            raise Conflict(f"{self._standing(step)}, so it cannot be {step_name(step)}")
        self.record(step)

    def _standing(self, step: ActionStep) -> str:
        return f"action {step.id} is {self.state}" + f" (by {self.last_by})" * bool(self.last_by)

    def reject(self, rejection: ActionRejected, saw_approval: bool) -> None:
        """An approved action can still be stopped, but not by someone who thought that it was undecided."""
        if self.approved_by and not saw_approval:
            raise Conflict(
                f"{self.approved_by} has just approved action {rejection.id}; reject it again to stop it"
            )
        self.take(rejection)

    def approve(self, approval: ActionApproved, digest: str, proposer: str, now: datetime) -> None:
        if approval.by == proposer:
            raise Forbidden(f"{proposer} proposed this action, so another person must approve it")
        if approval.digest != digest:
            raise Conflict("digest: is not this action's; read the action again and approve what it shows")
        if self.state == "awaiting_approval" and self.expired(now):
            raise Conflict(f"action {approval.id} has expired; it must be proposed again")
        self.take(approval)

    def settle(self, step: ActionStep) -> None:
        if self.state != "unknown":
            raise Conflict(f"{self._standing(step)}; only an unknown one is settled by a person")
        self.take(step)

    def expired(self, now: datetime) -> bool:
        return self.expires_at is not None and self.expires_at <= now

    def _enter(self, step: ActionStep) -> None:
        self.state, self.last_by = step_name(step), step.by

    @event("ApprovalAsked")
    def _approval_asked(self, fact: ActionAwaitingApproval) -> None:
        self._enter(fact)
        self.expires_at = fact.expires_at

    @event("Approved")
    def _approved(self, fact: ActionApproved) -> None:
        self.approved_digest, self.approved_by = fact.digest, fact.by

    @event("Authorized")
    def _authorized(self, fact: ActionAuthorized) -> None:
        self._enter(fact)
        self.authorized_digest, self.expires_at = fact.digest, fact.expires_at

    @event("Started")
    def _started(self, fact: ActionStarted) -> None:
        self._enter(fact)
        self.attempts += 1

    @event("Ended")
    def _ended(self, fact: ActionStep) -> None:
        self._enter(fact)

    handlers: ClassVar = {
        ActionAwaitingApproval: "_approval_asked",
        ActionApproved: "_approved",
        ActionAuthorized: "_authorized",
        ActionStarted: "_started",
        **dict.fromkeys(_ENDINGS, "_ended"),
    }
