"""What the cortex replies: the same objects in the gateway, the client and the command line."""

from datetime import datetime
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

T = TypeVar("T")


class Answer(BaseModel):
    model_config = ConfigDict(populate_by_name=True, serialize_by_alias=True, defer_build=True)


class Page(Answer, Generic[T]):
    items: list[T]
    next: str | None = None


class Written(Answer):
    position: int
    id: str | None = None


class PolicyWritten(Written):
    warnings: list[str]


class Receipt(Answer):
    id: str
    position: int
    duplicate: bool
    claims: list[str]


class Remark(Answer):
    """Who did something, when, and why."""

    event: str
    position: int
    recorded_at: datetime
    by: str
    reason: str | None
    details: dict[str, Any] = {}


class Place(Answer):
    """Where in a file."""

    name: str
    file: str | None = None
    part: str | None = None  # an attachment, or a member of an archive
    sheet: str | None = None
    page: int | None = None
    row: int | None = None
    line: int | None = None
    message: int | None = None


class File(Answer):
    id: str
    name: str | None
    size: int
    sha256: str | None
    sent_by: str
    position: int
    recorded_at: datetime
    erased: bool
    refused: int = 0  # readings of it that wait for a person


class Failure(Answer):
    place: Place
    cause: str


class Notice(Answer):
    place: Place
    text: str


class Column(Answer):
    header: str
    predicate: str
    type: str
    cardinality: str
    declared_now: bool


class Table(Answer):
    place: Place
    origin: str
    as_of: datetime
    subject: str
    columns: list[Column]


class FileReport(Answer):
    name: str
    file: str | None = None
    format: str | None = None
    new: int = 0
    known: int = 0
    claims: int = 0
    ticks: int = 0  # about how many the model needs for the new texts
    failures: int = 0
    failed: list[Failure] = []
    notices: list[Notice] = []
    tables: list[Table] = []
    sample: list[dict[str, Any]] = []  # of a dry run: the first new signals
    position: int = 0


class Named(Answer):
    name: str
    ids: dict[str, str] = {}


class DocumentParty(Answer):
    spelling: Named
    called: list[str] = []


class DocumentChange(Answer):
    clause: str
    action: Literal["replace", "edit", "delete"]
    effective: str | None = None
    old: str | None = None
    new: str | None = None


class Document(Answer):
    """A document's frame."""

    subject: Named
    title: str | None = None
    number: str | None = None
    date: str | None = None
    parties: list[DocumentParty] = []
    amends: Named | None = None
    effective: str | None = None
    changes: list[DocumentChange] = []


class RefusedReading(Answer):
    id: str
    position: int
    tick: str
    signal: str
    place: Place | None
    reason: str
    proposal: Any


class Signal(Answer):
    id: str
    status: Literal["stored", "waiting", "interpreted", "parked", "erased"]
    position: int
    recorded_at: datetime
    occurred_at: datetime
    sent_by: str
    origin: str | None
    thread: str | None
    speaker: str | None
    text: str | None
    metadata: dict[str, Any] | None
    claims: list[str]
    cause: str | None = None
    place: Place | None = None
    refused: int = 0  # readings of it that wait for a person
    document: Document | None = None


class Rejection(Answer):
    id: str
    position: int
    cause: str
    detail: str | None
    body: str | None


class Doomed(Answer):
    kind: str  # signal, file, rejection, claim, item, action, tick, mark or reason
    id: str
    text: str  # its beginning


class Erasure(Answer):
    """What an erasure would destroy."""

    digest: str
    counts: dict[str, int]
    items: list[Doomed]  # up to 1,000 of each kind
    others: list[str]  # other entities, which lose claims whose evidence goes
    beyond_reach: list[str]  # settings that hold the name, and that only an admin can change
    unsearched: list[str] = []  # files whose originals were too large, or too damaged, to search for it


class Evidence(Answer):
    signal: str
    quote: str
    start: int | None
    end: int | None
    place: Place | None = None
    clause: str | None = None  # its number, or the heading that it stands under


class Claim(Answer):
    id: str
    subject: str
    predicate: str
    value: Any
    type: str
    negated: bool
    mode: str
    origin: str
    speaker: str | None
    valid_from: datetime
    valid_to: datetime | None
    valid_from_inferred: bool
    valid_from_precision: str
    valid_to_precision: str
    stated_at: datetime
    recorded_at: datetime
    position: int
    tick: str | None
    evidence: list[Evidence]
    premises: list[str]
    supersedes: list[str]
    retracted: bool
    confirmed_by: str | None = None
    flags: list[str] = []


class Side(Answer):
    value: Any
    claims: list[Claim]
    sources: int  # independent origins
    entity: str | None = None


class Belief(Answer):
    subject: str
    predicate: str
    mode: str
    status: Literal["held", "disputed", "unknown"]
    values: list[Side]
    denied: list[Side] = []
    valid_at: datetime
    position: int


class Stretch(Answer):
    start: datetime = Field(alias="from")
    end: datetime | None = Field(alias="to")
    status: Literal["held", "disputed", "unknown"]
    values: list[Side]
    denied: list[Side] = []


class Band(Answer):
    start: datetime = Field(alias="from")
    end: datetime | None = Field(alias="to")
    status: Literal["held", "disputed"]
    values: list[str]
    denied: list[str]


class Era(Answer):
    """A timeline as it was known from this position until the next era's."""

    position: int
    recorded_at: datetime
    bands: list[Band]


class History(Answer):
    predicate: str
    mode: str
    eras: list[Era]
    truncated: bool  # there are earlier eras, or later bands


class Contradiction(Answer):
    id: str
    state: Literal["open", "resolved", "lapsed"]
    claims: list[str]
    sides: list[Claim]
    start: datetime = Field(alias="from")
    end: datetime | None = Field(alias="to")
    position: int
    opened_at: datetime
    closed_at: datetime | None
    report: Remark | None
    resolution: Remark | None
    decisions: list[Remark]  # each that a person made, also those that settled only a part
    overturned_by: str | None  # a claim that has since superseded the winner


class EntityName(Answer):
    id: str
    name: str
    aliases: list[str]
    ids: dict[str, list[str]]


class Entity(EntityName):
    beliefs: list[Belief]
    merges: list[Remark]


class Suggestion(Answer):
    entities: list[EntityName]
    similarity: float


class Edge(Answer):
    source: str
    predicate: str
    target: str
    status: str
    claims: list[str]


class Graph(Answer):
    entities: list[EntityName]
    edges: list[Edge]
    truncated: bool = False


class Change(Answer):
    kind: str
    id: str
    position: int
    recorded_at: datetime
    claims: list[Claim] = []
    replaces: list[Claim] = []
    by: str | None = None
    reason: str | None = None


class Node(Answer):
    """One thing in a chain of provenance."""

    id: str
    kind: str
    text: str
    position: int | None
    recorded_at: datetime | None
    flags: list[str] = []
    details: dict[str, Any] = {}


class Link(Answer):
    dependent: str
    relation: str
    premise: str


class Provenance(Answer):
    id: str
    nodes: list[Node]
    links: list[Link]
    truncated: bool = False


class Hit(Answer):
    kind: Literal["passage", "claim"]
    id: str
    signal: str | None
    text: str
    speaker: str | None
    said_at: datetime
    score: float
    parts: dict[str, float]
    unconfirmed: bool = False  # of a claim


class Hits(Page[Hit]):
    unembedded: int = 0
    dates: list[str] = []  # those understood in the query
    notices: list[str] = []
    tokens: int | None = None  # where a budget was given


class Tuning(Answer):
    """Qualities run from 0 to 1, and are measured on later history than the weights were fitted to."""

    verdict: Literal["proposed", "no_gain", "too_little_history"]
    id: str | None = None
    weights: dict[str, float] | None = None
    examples: int
    held_out: int = 0
    quality_in_force: float | None = None
    quality_fitted: float | None = None
    degraded: bool = False  # since their approval, those in force have done worse than the ones before
    advice: str
    position: int


class Ranking(Answer):
    id: str | None  # None for the built-in weights
    weights: dict[str, float]
    proposed: dict[str, dict[str, float]]  # those that can be approved


class Action(Answer):
    id: str
    operation: str
    state: str
    digest: str
    arguments: dict[str, Any] | None
    reason: str | None
    premises: list[str]
    proposed_by: str
    tick: str | None
    position: int
    seen: int
    premises_confirmed: bool = False
    flags: list[str] = []
    steps: list[Remark] = []


class Trial(Answer):
    """What a draft policy would have decided on a past action."""

    id: str
    operation: str
    was: Literal["allow", "ask", "deny"]
    would: Literal["allow", "ask", "deny"]
    rules: list[str]
    reason: str


class Item(Answer):
    id: str
    kind: str
    text: str | None
    state: Literal["proposed", "open", "closed"]
    parent: str | None
    due: datetime | None
    overdue: bool
    probability: float | None
    details: dict[str, Any] | None
    premises: list[str]
    replaces: list[str]
    outcome: str | None
    by: str
    tick: str | None
    position: int
    flags: list[str] = []
    steps: list[Remark] = []


class Cursor(Answer):
    """How much of something that waits has been put before the model."""

    id: str
    delivered: int
    length: int


class WorkingState(Answer):
    position: int
    settings: dict[str, Any]
    last_tick: str | None
    items: list[Item]
    cursors: list[Cursor]
    parked: list[str]  # signals and notices that wait for a person's retry
    truncated: bool


class StateChange(Answer):
    since: int
    position: int
    settings: dict[str, tuple[Any, Any]]
    opened: list[Item]
    accepted: list[Item]
    closed: list[Item]
    delivered: list[Cursor]
    truncated: bool


class CalibrationBin(Answer):
    count: int
    predicted: float
    observed: float


class Calibration(Answer):
    model: str
    resolved: int
    brier: float
    bins: list[CalibrationBin]


class Tick(Answer):
    id: str
    position: int
    recorded_at: datetime
    model: str
    prompt: str
    view: dict[str, Any]
    usage: dict[str, Any]
    accepted: list[str]
    refusals: list[dict[str, Any]] | None
    reply: str | None


class InspectedTick(Tick):
    text: str  # the view, rendered again
    intact: bool  # whether that matches the hash recorded at the time
    calls: list[dict[str, Any]] | None = None  # each request as it was sent, with its reply


class Experience(InspectedTick):
    signals: list[str]
    outcomes: list[Node]
    messages: list[dict[str, str]] | None


class Quote(Evidence):
    origin: str
    claim: str | None
    unconfirmed: bool = False


class Reply(Answer):
    status: Literal["answered", "disputed", "no_evidence", "unanswered"]
    answer: str
    quotes: list[Quote] = []
    contradictions: list[Contradiction] = []
    unread: int
    valid_at: datetime
    position: int


class View(Answer):
    view: str
    position: int
    tokens: int
    text: str


class Refused(Answer):
    index: int
    reason: str


class TickResult(Answer):
    id: str
    position: int
    accepted: list[str]
    rejected: list[Refused]


class AuditEntry(Answer):
    position: int
    recorded_at: datetime
    cortex: str
    name: str
    items: list[dict[str, Any]]


class Commit(Answer):
    position: int
    recorded_at: datetime
    events: list[AuditEntry]


class Holder(Answer):
    name: str
    role: str
    cortexes: list[str]


class Token(Answer):
    id: str
    name: str
    role: str
    cortexes: list[str]
    origins: list[str]
    token: str | None = None
    position: int | None = None


class Charter(Answer):
    name: str
    settings: dict[str, Any]
    predicates: dict[str, dict[str, Any]]
    operations: dict[str, dict[str, Any]]
    policy: str
    policy_version: int
    limits: list[dict[str, Any]]
    effects_paused: str | None


class CortexStatus(Answer):
    name: str
    position: int
    waiting: int
    parked: int
    refused: int = 0
    ticks: int
    tokens: int
    ticks_today: int
    tokens_today: int
    paused: str | None
    effects_paused: bool


class Status(Answer):
    lag: int
    backlog: dict[str, int]
    spending: dict[str, int]
    quarantined: int
    stopped: dict[int, str]
    cortexes: list[CortexStatus]
