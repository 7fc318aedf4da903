"""Events of canonical reality: signals, claims, contradictions and entities."""

from typing import Any, Literal

from pydantic import AwareDatetime, Field

from aura.domain.events.base import ERASURES, FACTS, MIND, Event, Reason, Record
from aura.domain.knowledge.values import ValueType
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
    ocr_pages: tuple[int, ...] = ()  # counted from 1


class SignalContent(Record):
    name: str
    origin: str
    text: str | None = None
    thread: str | None = None
    speaker: str | None = None
    metadata: dict[str, Any] = Field(default_factory=dict)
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
        return topic == self.action if self.action else topic in (FACTS, MIND)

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
    version = 2
    topics = (ERASURES,)
    id: str
    by: str
    spared: tuple[str, ...] = ()  # actions and items that have it as a source, but are about something else
    spared_keys: tuple[str, ...] = ()
    content: Reason

    def audit(self) -> dict[str, Any]:
        return {"id": self.id, "by": self.by}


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
    ids: dict[str, str] = Field(default_factory=dict)


class LinkKey(Record):
    """What a name says of a document or a firm, as keyed hashes. The fold links spellings by it."""

    family: str  # the same for all that may be one thing: the number, the date, or the firm's name
    kind: Literal["contract", "invoice", "act", "order", "number", "firm"]
    number: str | None = None
    common: bool = False  # a number such as 1 or 17, which many things have
    words: tuple[str, ...] = ()
    date: str | None = None
    parties: tuple[str, ...] = ()


class Spelling(Record):
    name: str
    ids: dict[str, str] = Field(default_factory=dict)


class ClaimContent(Record):
    subject: Spelling
    predicate: str
    origin: str
    said: Any  # the value as it was given
    type: ValueType
    value: Any
    object: Spelling | None = None
    clauses: tuple[str | None, ...] = ()  # of `span`, and then of each of `more_spans`


class ClaimAsserted(Event, name="claim.asserted"):
    version = 2
    topics = (FACTS, MIND)
    id: str
    signal: str | None = None
    span: tuple[int, int] | None = None
    more_spans: tuple[tuple[int, int], ...] = ()
    tick: str | None = None
    provisional: bool = False  # a tick's reading, until a person confirms it
    revises: str | None = None  # the claim in the clause that an addendum changed
    subject: Mention
    object: Mention | None = None
    link_keys: dict[str, tuple[LinkKey, ...]] = Field(default_factory=dict)  # by mention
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
    awaits_tie: bool = False  # a payment in a statement, whose purpose may name a contract
    ties: str | None = None  # the payment that this is a copy of, on that contract
    content: ClaimContent | None

    def audit(self) -> dict[str, Any]:
        return {"id": self.id, "signal": self.signal}


class ClaimRetracted(Event, name="claim.retracted"):
    topics = (FACTS, MIND)
    id: str
    by: str
    content: Reason | None


class ClaimReinstated(Event, name="claim.reinstated"):
    """Undoes a retraction."""

    topics = (MIND,)
    id: str
    by: str
    content: Reason | None


class ClaimConfirmed(Event, name="claim.confirmed"):
    topics = (FACTS, MIND)
    id: str
    by: str
    content: Reason | None = None


class ClaimWithdrawn(Event, name="claim.withdrawn"):
    """A reading that a later reading of the same text no longer makes. Unlike a retraction, it may return."""

    topics = (FACTS, MIND)
    id: str
    by: str


class ClaimSuperseded(Event, name="claim.superseded"):
    """An addendum's term overrules an earlier document's, whichever of them was read first."""

    topics = (FACTS, MIND)
    id: str
    winner: str


class ContradictionReported(Event, name="contradiction.reported"):
    topics = (FACTS, MIND)
    id: str
    claims: tuple[str, ...]
    by: str
    content: Reason | None


class ContradictionResolved(Event, name="contradiction.resolved"):
    topics = (FACTS, MIND)
    id: str
    claim: str
    decisions: tuple[tuple[str, str], ...]  # winner, loser
    by: str
    content: Reason | None

    def audit(self) -> dict[str, Any]:
        return {"id": self.id, "claim": self.claim, "by": self.by}


class EntitiesMerged(Event, name="entities.merged"):
    topics = (FACTS, MIND)
    id: str
    mentions: tuple[str, ...]  # all those of both entities
    by: str
    content: Reason | None


class EntitiesUnmerged(Event, name="entities.unmerged"):
    id: str
    by: str
    content: Reason | None


class EntitiesDistinguished(Event, name="entities.distinguished"):
    """Two entities only look alike, so nothing suggests merging them again."""

    topics = (MIND,)
    id: str
    first: tuple[str, ...]  # its mentions
    second: tuple[str, ...]
    by: str
    content: Reason | None
