"""Events by which people set a cortex up."""

from typing import Any, Literal

from aura.domain.events.base import CHARTER, Event, Reason, Record
from aura.domain.knowledge.values import ValueType
from aura.domain.ranking import Kind


class CortexSettings(Record):
    identity: str = ""
    timezone: str = "UTC"
    min_wake_seconds: float = 60
    daily_ticks: int = 2000
    daily_tokens: int = 5_000_000
    daily_reflections: int = 0
    reflect_after_seconds: float = 600


class CortexConfigured(Event, name="cortex.configured"):
    topics = (CHARTER,)
    by: str
    content: CortexSettings


class PredicateContent(Record):
    name: str
    description: str = ""
    phrases: tuple[str, ...] = ()
    holds_from: str | None = None
    last_day_of: tuple[str, str] | None = None


class PredicateDeclared(Event, name="predicate.declared"):
    version = 2
    topics = (CHARTER,)
    id: str
    cardinality: Literal["one", "many", "each"]
    type: ValueType
    protected: bool
    kind: Kind | None = None
    by: str
    content: PredicateContent


class Operation(Record):
    adapter: str
    description: str = ""
    arguments_schema: dict[str, Any]
    idempotent: bool
    approval_seconds: float
    timeout_seconds: float
    max_tries: int
    settings: dict[str, Any]  # the adapter's own, such as a webhook's URL


class OperationDeclared(Event, name="operation.declared"):
    topics = (CHARTER,)
    id: str
    by: str
    content: Operation


class PolicyContent(Record):
    cedar: str


class PolicySet(Event, name="policy.set"):
    topics = (CHARTER,)
    policy_version: int
    by: str
    content: PolicyContent


class LimitsContent(Record):
    limits: list[dict[str, Any]]


class LimitsSet(Event, name="limits.set"):
    topics = (CHARTER,)
    by: str
    content: LimitsContent


class EffectsPaused(Event, name="effects.paused"):
    topics = (CHARTER,)
    by: str
    content: Reason


class EffectsResumed(Event, name="effects.resumed"):
    topics = (CHARTER,)
    by: str


class RegisterView(Record):
    name: str
    query: dict[str, Any]


class RegisterViewSaved(Event, name="register_view.saved"):
    topics = (CHARTER,)
    id: str
    by: str
    content: RegisterView


class RegisterViewRemoved(Event, name="register_view.removed"):
    topics = (CHARTER,)
    id: str
    by: str
