"""Actions and policy."""

from datetime import datetime
from typing import Any, Literal

from aura.api.base import Answer, Remark, Written


class PolicyWritten(Written):
    warnings: list[str]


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
    troubled_premises: dict[str, list[str]] = {}  # the flags of each premise that has some
    expires_at: datetime | None = None  # while it waits for approval, or to be run
    decisions: list[str] = []  # those open to a person now: approve, reject, revise, withdraw or settle
    replaced_by: str | None = None  # the proposal that a person edited it into


class Trial(Answer):
    """What a draft policy would have decided on a past action."""

    id: str
    operation: str
    was: Literal["allow", "ask", "deny"]
    would: Literal["allow", "ask", "deny"]
    rules: list[str]
    reason: str
    code: str | None = None
