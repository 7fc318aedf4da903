"""Working state and ticks."""

from datetime import datetime
from typing import Any, Literal

from aura.api.base import Answer, Page, Remark
from aura.api.knowledge import (
    EntityName,
    Node,
)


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
    endings: list[str] = []  # the outcomes that a person may close it with, citing nothing
    group: str = "notes"  # what it is listed with: obligations, goals, questions, predictions or notes
    by: str
    tick: str | None
    position: int
    flags: list[str] = []
    steps: list[Remark] = []
    entities: list[EntityName] = []  # those that a merge would join


class Occurrence(Item):
    """What is due. Of an obligation with a schedule, one due day of it; its id is `<item>@<day>`."""

    obligation: str | None = None
    subject: str | None = None  # the contract
    entity: str | None = None
    status: Literal["upcoming", "overdue", "paid", "disputed", "closed"] = "upcoming"
    amount: Any = None  # if it is disputed, the least of `amounts`
    amounts: list[Any] = []
    paid: Any = None
    outstanding: Any = None
    payments: list[str] = []  # their claims


class Due(Page[Occurrence]):
    total: int
    until: datetime | None  # how far obligations that repeat were followed


class DueMonth(Answer):
    """The obligations that fall due in one month. Each sum has an amount for each currency."""

    month: str
    count: int
    overdue: int
    amount: list[Any]
    paid: list[Any]
    outstanding: list[Any]
    disputed: int  # counted at their least amount
    unknown: int  # left out of the sums, since they have no amount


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


class View(Answer):
    view: str
    position: int
    tokens: int
    text: str


class Refused(Answer):
    index: int
    reason: str
    code: str | None = None


class TickResult(Answer):
    id: str
    position: int
    accepted: list[str]
    rejected: list[Refused]
