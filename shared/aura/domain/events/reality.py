"""Events of canonical reality: signals, claims, contradictions and entities."""

from typing import Any, Literal

from pydantic import AwareDatetime

from aura.domain.events.base import ERASURES, FACTS, MIND, Event, Reason, Record
from aura.domain.ranking import Kind

Precision = Literal["instant", "day", "month", "year"]


class Location(Record):
    """Where in a file a signal was."""

    file: str
    name: str
    part: str | None = None  # an attachment, or a member of an archive
    sheet: str | None = None
    row: int | None = None
    line: int | None = None
    message: int | None = None
    pages: tuple[int, ...] = ()  # the offset in the text at which each starts


class SignalContent(Record):
    name: str
    origin: str
    text: str | None = None
    thread: str | None = None
    speaker: str | None = None
    metadata: dict[str, Any] = {}
    location: Location | None = None


class SignalReceived(Event, name="signal.received"):
    id: str
    digest: str
    by: str
    received_at: AwareDatetime
    occurred_at: AwareDatetime
    length: int = 0
    interpret: bool = False
    echo: bool = False  # the cortex's own output, sent back to it
    kind: Kind | None = None
    importance: float | None = None
    thread: str | None = None
    action: str | None = None  # set on the outcome of an action
    file: str | None = None
    trace: str | None = None  # a W3C traceparent
    content: SignalContent | None

    def belongs_on(self, topic: str) -> bool:
        return topic == (self.action or FACTS)

    def audit(self) -> dict[str, Any]:
        return {"id": self.id}


class RejectedContent(Record):
    detail: str
    body: str


class SignalRejected(Event, name="signal.rejected"):
    id: str
    cause: str
    content: RejectedContent | None


class SignalErased(Event, name="signal.erased"):
    topics = (ERASURES,)
    id: str
    by: str
    content: Reason


class ContentErased(Event, name="content.erased"):
    """Erases single events' content, where no whole signal is to go."""

    topics = (ERASURES,)
    events: tuple[tuple[str, str, int], ...]  # name, id and position
    keys: tuple[str, ...]
    by: str
    content: Reason

    def audit(self) -> dict[str, Any]:
        return {"ids": sorted({id for _, id, _ in self.events}), "by": self.by}


class Mention(Record):
    """One way of naming an entity, as keyed hashes of the name and of each outside id."""

    id: str
    name: str
    ids: dict[str, str] = {}


class Spelling(Record):
    name: str
    ids: dict[str, str] = {}


class ClaimContent(Record):
    subject: Spelling
    predicate: str
    origin: str
    said: Any  # the value as it was given
    type: Literal["text", "number", "money", "date", "boolean", "entity"]
    value: Any
    object: Spelling | None = None


class ClaimAsserted(Event, name="claim.asserted"):
    topics = (FACTS, MIND)
    id: str
    signal: str | None = None
    span: tuple[int, int] | None = None
    tick: str | None = None
    subject: Mention
    object: Mention | None = None
    predicate: str
    origin: str
    readings: dict[str, str]  # type → keyed hash of the value read as that type
    stated_at: AwareDatetime
    valid_from: AwareDatetime
    valid_to: AwareDatetime | None = None
    precision: tuple[Precision, Precision] = ("day", "day")
    undated: bool = False
    negated: bool = False
    mode: Literal["stated", "promised", "planned", "inferred", "echo"] = "stated"
    supersedes: tuple[str, ...] = ()
    by_person: bool = False  # a person's correction, which the rule takes as said by the origin corrected
    premises: tuple[str, ...] = ()
    content: ClaimContent | None

    def audit(self) -> dict[str, Any]:
        return {"id": self.id, "signal": self.signal}


class ClaimRetracted(Event, name="claim.retracted"):
    id: str
    by: str
    content: Reason | None


class ContradictionReported(Event, name="contradiction.reported"):
    topics = (FACTS, MIND)
    id: str
    claims: tuple[str, ...]
    by: str
    content: Reason | None


class ContradictionResolved(Event, name="contradiction.resolved"):
    id: str
    claim: str
    decisions: tuple[tuple[str, str], ...]  # winner, loser
    by: str
    content: Reason | None

    def audit(self) -> dict[str, Any]:
        return {"id": self.id, "claim": self.claim, "by": self.by}


class EntitiesMerged(Event, name="entities.merged"):
    id: str
    mentions: tuple[str, ...]  # all those of both entities
    by: str
    content: Reason | None


class EntitiesUnmerged(Event, name="entities.unmerged"):
    id: str
    by: str
    content: Reason | None
