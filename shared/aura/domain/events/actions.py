"""Events of one action, from its proposal to its outcome."""

from typing import Any

from pydantic import AwareDatetime

from aura.domain.events.base import FACTS, LIMITS, MIND, Event, Reason, Record


class ActionContent(Record):
    arguments: dict[str, Any]
    reason: str


class ActionProposed(Event, name="action.proposed"):
    topics = (FACTS, MIND)
    id: str
    operation: str
    digest: str
    by: str
    seen: int  # the position as of which the proposer knew the premises
    tick: str | None = None
    premises: tuple[str, ...] = ()
    trace: str | None = None  # a W3C traceparent
    content: ActionContent | None


class ActionStep(Event):
    """Lives on the action's own subject, whose topic is the action's id."""

    id: str
    by: str
    content: Reason | None = None

    def belongs_on(self, topic: str) -> bool:
        return topic == self.id


class PolicyStep(ActionStep):
    digest: str
    policy_version: int
    rules: tuple[str, ...] = ()


class ActionDenied(PolicyStep, name="action.denied"):
    pass


class ActionAwaitingApproval(PolicyStep, name="action.awaiting_approval"):
    expires_at: AwareDatetime


class ActionAuthorized(PolicyStep, name="action.authorized"):
    expires_at: AwareDatetime


class ActionApproved(ActionStep, name="action.approved"):
    digest: str


class ActionRejected(ActionStep, name="action.rejected"):
    version = 2
    replaced_by: str | None = None  # the proposal that a person edited it into

    def audit(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude={"content", "sources"}, exclude_none=True)


class ActionExpired(ActionStep, name="action.expired"):
    pass


class ActionStale(ActionStep, name="action.stale"):
    pass


class ActionStarted(ActionStep, name="action.started"):
    pass


class ActionSucceeded(ActionStep, name="action.succeeded"):
    pass


class ActionFailed(ActionStep, name="action.failed"):
    pass


class ActionUnknown(ActionStep, name="action.unknown"):
    pass


class Share(Record):
    amounts: dict[str, Any]  # kept apart from the arguments, so that an erasure does not free the limit


class LimitReserved(Event, name="limit.reserved"):
    topics = (LIMITS,)
    id: str
    content: Share
