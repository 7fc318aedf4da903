"""Events of a cortex's mind: ticks, and the working state that they change."""

from datetime import date
from typing import Any, Literal

from pydantic import AwareDatetime

from aura.domain.events.base import FACTS, MIND, Event, Reason, Record
from aura.domain.events.reality import Mention
from aura.domain.mind.items import ItemKind


class Delivery(Record):
    """A stretch of a signal's text, or a whole notice, that a view puts before the model."""

    id: str
    start: int = 0
    end: int = 0
    cut: int = 0  # where a small view cuts a notice, or a signal's heading, short


class ViewRecord(Record):
    """All that is needed to render a view again."""

    position: int
    at: AwareDatetime
    renderer: int
    short_ids: bool
    deliveries: tuple[Delivery, ...]
    items: tuple[str, ...]
    left_out: dict[str, int] = {}
    hash: str = ""


class Refusal(Record):
    index: int
    reason: str
    proposal: Any


class ModelCall(Record):
    request: dict[str, Any]  # the body, as it was sent
    reply: str


class TickContent(Record):
    reply: str
    refusals: tuple[Refusal, ...] = ()
    calls: tuple[ModelCall, ...] = ()


class Unread(Record):
    """A refusal that leaves something in a signal unread, and so waits for a person."""

    index: int
    signal: str
    predicate: str | None = None


class Usage(Record):
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    seconds: float = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: value + getattr(other, name) for name, value in self})


class TickAttempted(Event, name="tick.attempted"):
    """Written before the model is called, so that a signal which kills its worker is still counted."""

    topics = (MIND,)
    inputs: tuple[str, ...]


class TickFailed(Event, name="tick.failed"):
    topics = (MIND,)
    inputs: tuple[str, ...]
    blame: Literal["input", "endpoint"]
    usage: Usage
    content: Reason | None


class TickCommitted(Event, name="tick.committed"):
    version = 2
    topics = (MIND,)
    id: str
    model: str
    prompt: Literal["full", "small", "agent", "document"]
    view: ViewRecord
    usage: Usage
    accepted: tuple[str, ...]
    refused: int
    unread: tuple[Unread, ...] = ()
    content: TickContent | None

    def audit(self) -> dict[str, Any]:
        return {"id": self.id, "accepted": self.accepted, "refused": self.refused}


class SignalParked(Event, name="signal.parked"):
    topics = (MIND,)
    id: str


class SignalRetried(Event, name="signal.retried"):
    """Puts a parked signal back in line, or has an interpreted one read again."""

    topics = (MIND,)
    id: str
    by: str


class RefusalDismissed(Event, name="refusal.dismissed"):
    topics = (FACTS, MIND)
    id: str
    by: str


class ItemContent(Record):
    text: str
    details: dict[str, Any] = {}  # an obligation's parties, or what an intention waits for


class Watch(Record):
    subject: Mention
    predicate: str


class ItemOpened(Event, name="item.opened"):
    topics = (MIND,)
    id: str
    kind: ItemKind
    by: str
    tick: str | None = None
    parent: str | None = None
    due: AwareDatetime | None = None
    fires_at: AwareDatetime | None = None  # `due`, or later where that would wake the cortex too soon
    watch: Watch | None = None
    probability: float | None = None
    premises: tuple[str, ...] = ()
    replaces: tuple[str, ...] = ()  # the signals and notes that a note stands in for
    thread: str | None = None
    entities: tuple[str, ...] = ()
    scheduled: bool = False  # an obligation whose days and amounts are worked out from its details
    wakes: bool = False
    content: ItemContent | None

    def audit(self) -> dict[str, Any]:
        return {"id": self.id, "kind": self.kind, "by": self.by}


class ItemAccepted(Event, name="item.accepted"):
    topics = (MIND,)
    id: str
    by: str
    start: date | None = None  # of an obligation, where the person gives another than was proposed


class ItemClosed(Event, name="item.closed"):
    """The id may be that of one occurrence of an obligation."""

    topics = (MIND,)
    id: str
    by: str
    outcome: str
    tick: str | None = None
    premises: tuple[str, ...] = ()
    content: Reason | None


class WakeFired(Event, name="wake.fired"):
    topics = (MIND,)
    id: str
    days: tuple[date, ...] = ()  # of the occurrences of an obligation that have become overdue

    def audit(self) -> dict[str, Any]:
        return {"id": self.id} | ({"days": [str(each) for each in self.days]} if self.days else {})


class PaymentTied(Event, name="payment.tied"):
    """`tie` is the payment's copy on its contract. With none, it is for no contract."""

    topics = (MIND,)
    id: str
    by: str
    tie: str | None


class PaymentAssigned(Event, name="payment.assigned"):
    """With no occurrence, it settles the oldest again."""

    topics = (MIND,)
    id: str
    by: str
    occurrence: str | None


class ReflectionDue(Event, name="reflection.due"):
    topics = (MIND,)
    by: str
