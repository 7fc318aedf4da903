"""Events of a cortex's mind: ticks, and the working state that they change."""

from typing import Any, Literal

from pydantic import AwareDatetime

from aura.domain.events.base import MIND, Event, Reason, Record

ItemKind = Literal["goal", "hypothesis", "question", "resume", "wake"]


class Delivery(Record):
    """A stretch of a signal's text, or a whole notice, that a view puts before the model."""

    id: str
    start: int = 0
    end: int = 0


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


class TickContent(Record):
    reply: str
    refusals: tuple[Refusal, ...] = ()


class Usage(Record):
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    seconds: float = 0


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
    topics = (MIND,)
    id: str
    model: str
    view: ViewRecord
    usage: Usage
    accepted: tuple[str, ...]
    refused: int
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


class ItemContent(Record):
    text: str


class ItemOpened(Event, name="item.opened"):
    topics = (MIND,)
    id: str
    kind: ItemKind
    by: str
    tick: str | None = None
    due: AwareDatetime | None = None
    premises: tuple[str, ...] = ()
    content: ItemContent | None


class ItemClosed(Event, name="item.closed"):
    topics = (MIND,)
    id: str
    by: str
    tick: str | None = None
    content: Reason | None


class WakeFired(Event, name="wake.fired"):
    topics = (MIND,)
    id: str
