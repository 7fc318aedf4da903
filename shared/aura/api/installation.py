"""The audit trail, tokens, settings and status."""

from datetime import datetime
from typing import Any

from aura.api.base import Answer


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
    expires_at: datetime | None = None
    rights: list[str] = []


class Token(Answer):
    id: str
    name: str
    role: str
    cortexes: list[str]
    origins: list[str]
    expires_at: datetime | None = None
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


class ReadingProgress(Answer):
    """Of a backlog. `days` counts today, and is null if the daily budget allows no tick at all."""

    read: int
    total: int
    seconds_left: int | None
    days: int | None
    waits_for_budget: bool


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
    reading: ReadingProgress | None = None
    paused_code: str | None = None


class Overview(Answer):
    """How one cortex's reading goes, and how much waits for a person."""

    status: CortexStatus
    has_model: bool
    texts_waiting: int  # `status.waiting` also counts the cortex's notices to itself
    files: int
    approvals: int
    unknown_outcomes: int
    contradictions: int
    proposals: int
    untied_payments: int
    documents: int  # with readings that nobody has checked


class Status(Answer):
    lag: int
    backlog: dict[str, int]
    spending: dict[str, int]
    quarantined: int
    stopped: dict[int, str]
    cortexes: list[CortexStatus]
    troubles: list[str] = []  # what needs an admin
