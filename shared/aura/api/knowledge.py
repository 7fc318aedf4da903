"""Claims, beliefs, contradictions, entities and provenance."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from aura.api.base import Answer, Place, Remark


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
    origin_label: str = ""  # what people call its origin
    correction_by: str | None = None  # the person, if it is a correction
    said_at: datetime | None = None  # `stated_at`; of a correction, which only ranks there, when it was made
    holds_from: datetime | None = None  # in a belief or a timeline: the start that the belief rule gives it


class Side(Answer):
    value: Any
    claims: list[Claim]
    sources: int  # independent origins
    entity: str | None = None
    flags: list[str] = []  # the doubts that none of its claims is free of


class Belief(Answer):
    subject: str
    predicate: str
    mode: str
    status: Literal["held", "disputed", "unknown"]
    values: list[Side]
    denied: list[Side] = []
    valid_at: datetime
    position: int
    next: str | None = None  # where `limit` was given, and there are more values
    subject_name: str | None = None  # the entity's name, however it was asked for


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
    next: str | None = None  # where `limit` was given, and there are more values


class Suggestion(Answer):
    entities: list[EntityName]
    similarity: float


class NameDecision(Answer):
    """A person's word that names are one entity, or that they are two."""

    id: str
    kind: Literal["merged", "distinguished"]
    names: list[str]
    entities: list[str]  # as they are now
    decision: Remark
    undoing: Remark | None = None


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
    next: str | None = None  # where `limit` was given, and there are more edges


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
