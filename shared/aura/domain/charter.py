"""What people have declared for one cortex: settings, predicates, operations and policy."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal
from zoneinfo import ZoneInfo

from eventsourcing.domain import event
from pydantic import AfterValidator, ConfigDict, Field, TypeAdapter, model_validator

from aura.domain.actions.arguments import check_schema
from aura.domain.actions.limits import Limit
from aura.domain.aggregate import LogAggregate
from aura.domain.events.base import Reason
from aura.domain.events.charter import (
    CortexConfigured,
    CortexSettings,
    EffectsPaused,
    EffectsResumed,
    LimitsContent,
    LimitsSet,
    Operation,
    OperationDeclared,
    PolicyContent,
    PolicySet,
    PredicateContent,
    PredicateDeclared,
    RegisterView,
    RegisterViewRemoved,
    RegisterViewSaved,
)
from aura.domain.events.recall import WeightsApproved, WeightsProposed, WeightsRolledBack
from aura.domain.inputs import Input, JsonObject, Name, Note, Text, at_field, validated
from aura.domain.knowledge.values import ValueType
from aura.domain.names import Namer, plain
from aura.domain.ranking import Kind
from aura.domain.register.query import RegisterQuery
from aura.errors import Conflict, Invalid, NotFound
from aura.language.text import normal

MAX_REGISTER_VIEWS = 100
_NAME = TypeAdapter[str](Name)
_YEAR_SECONDS = 366 * 86_400


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError("is not an IANA time zone, such as Europe/Moscow") from None
    return name


class SettingsChange(Input):
    """Fields left out keep their values."""

    identity: Annotated[Text, Field(max_length=4000)] | None = None
    timezone: Annotated[Name, AfterValidator(_known_zone)] | None = None
    min_wake_seconds: float | None = Field(default=None, ge=0, le=_YEAR_SECONDS)
    daily_ticks: int | None = Field(default=None, ge=0, le=10**9)
    daily_tokens: int | None = Field(default=None, ge=0, le=10**15)
    daily_reflections: int | None = Field(default=None, ge=0, le=1000)
    reflect_after_seconds: float | None = Field(default=None, ge=0, le=_YEAR_SECONDS)


class PredicateDeclaration(Input):
    cardinality: Literal["one", "many", "each"]
    type: ValueType = "text"
    protected: bool = False
    kind: Kind | None = None
    description: Note | None = None
    phrases: list[Name] = Field(default=[], max_length=50, description="How documents word it.")
    holds_from: Name | None = Field(None, description="The predicate of the date on which it takes effect.")
    last_day_of: tuple[Name, Name] | None = Field(
        None, description="The predicates of a start and a duration that give it, where no date is written."
    )

    @model_validator(mode="after")
    def _a_last_day_is_a_date(self) -> "PredicateDeclaration":
        if self.last_day_of and self.type != "date":
            raise ValueError("last_day_of is only for a predicate of type date")
        return self


class Vocabulary(Input):
    predicates: dict[Name, PredicateDeclaration] = Field(min_length=1, max_length=500)


class OperationDeclaration(Input):
    """Any other field is a setting of the adapter."""

    model_config = ConfigDict(extra="allow")

    adapter: Name
    idempotent: bool = False
    arguments_schema: JsonObject | None = Field(default=None, alias="schema")
    description: Note | None = None
    approval_seconds: float = Field(default=3 * 86_400, gt=0, le=_YEAR_SECONDS)
    timeout_seconds: float = Field(default=60, gt=0, le=3600)
    max_tries: int = Field(default=4, ge=1, le=20)


class CharterState(LogAggregate):
    def __init__(self) -> None:
        self.exists = False
        self.settings = CortexSettings()
        self.predicates: dict[str, PredicateDeclared] = {}
        self.operations: dict[str, Operation] = {}
        self.cedar = ""
        self.policy_version = 0
        self.limits: list[Limit] = []
        self.paused: str | None = None  # the reason
        self.register_views: dict[str, RegisterViewSaved] = {}
        self.proposed_weights: dict[str, WeightsProposed] = {}
        self.approved_weights: tuple[WeightsProposed, ...] = ()  # the last are in force

    @property
    def weights_id(self) -> str | None:
        return self.approved_weights[-1].id if self.approved_weights else None

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.settings.timezone)

    def type_of(self, predicate: str) -> ValueType | None:
        declared = self.predicates.get(normal(predicate))
        return declared.type if declared else None

    def configure(self, change: SettingsChange, by: str) -> None:
        settings = self.settings.model_copy(update=change.model_dump(exclude_none=True))
        if not self.exists or settings != self.settings:
            self.record(CortexConfigured(by=by, content=settings))

    def declare_predicate(self, name: str, declared: PredicateDeclaration, by: str, namer: Namer) -> None:
        with at_field("predicate"):
            name = validated(_NAME, name)
        worded = set(PredicateContent.model_fields)
        self.record(
            PredicateDeclared(
                id=namer.predicate(name),
                by=by,
                content=PredicateContent(name=name, **declared.model_dump(include=worded, exclude_none=True)),
                **declared.model_dump(exclude=worded),
            )
        )

    def declare_vocabulary(self, vocabulary: Vocabulary, by: str, namer: Namer) -> None:
        for name, declared in vocabulary.predicates.items():
            self.declare_predicate(name, declared, by, namer)
        for name, declared in vocabulary.predicates.items():
            needed = zip(declared.last_day_of or (), ("date", "duration"), strict=False)
            for other, value_type in (*needed, (declared.holds_from, "date")):
                if other and self.type_of(other) != value_type:
                    raise Invalid(
                        f"predicates.{name}: {other!r} is not a declared predicate of type {value_type}"
                    )

    def declare_operation(self, name: str, operation: Operation, by: str) -> None:
        check_schema(operation.arguments_schema)
        self.record(OperationDeclared(id=plain(name, "operation"), by=by, content=operation))

    def set_limits(self, limits: Sequence[Limit], by: str) -> None:
        for index, limit in enumerate(limits):
            # A limit on a misspelt name would silently bound nothing.
            if unknown := set(limit.operations) - self.operations.keys():
                raise Invalid(f"limits[{index}].operations: {min(unknown)!r} is not declared")
        self.record(
            LimitsSet(by=by, content=LimitsContent(limits=[each.model_dump(mode="json") for each in limits]))
        )

    def save_register_view(self, name: str, query: RegisterQuery, by: str, namer: Namer) -> None:
        with at_field("name"):
            name = validated(_NAME, name)
        id = namer.id("rgv", normal(name))
        if id not in self.register_views and len(self.register_views) >= MAX_REGISTER_VIEWS:
            raise Invalid(f"a cortex keeps at most {MAX_REGISTER_VIEWS} saved views; remove one first")
        view = RegisterView(name=name, query=query.model_dump(exclude_defaults=True))
        self.record(RegisterViewSaved(id=id, by=by, content=view))

    def remove_register_view(self, name: str, by: str, namer: Namer) -> None:
        if (id := namer.id("rgv", normal(name))) not in self.register_views:
            raise NotFound(f"there is no saved view {name[:200]!r}")
        self.record(RegisterViewRemoved(id=id, by=by))

    def pause(self, reason: str, by: str) -> None:
        self.record(EffectsPaused(by=by, content=Reason(reason=reason)))

    def resume(self, by: str) -> None:
        if self.paused:
            self.record(EffectsResumed(by=by))

    def set_policy(self, cedar: str, by: str) -> None:
        self.record(
            PolicySet(policy_version=self.policy_version + 1, by=by, content=PolicyContent(cedar=cedar))
        )

    def approve_weights(self, id: str, by: str) -> None:
        if id not in self.proposed_weights:
            raise NotFound(f"no weights {id[:80]!a} were proposed; `aura tune` proposes some")
        if id == self.weights_id:
            return
        if (proposed := self.proposed_weights[id]).replaces != self.weights_id:
            raise Conflict(f"{id} was checked against weights that are no longer in force; tune again")
        self.record(WeightsApproved(id=id, weights=proposed.weights, by=by))

    def roll_weights_back(self, reason: str, by: str) -> None:
        if not self.approved_weights:
            raise Conflict("the built-in weights are in force, so there is nothing to roll back")
        *earlier, last = self.approved_weights
        restored = earlier[-1].weights if earlier else None
        self.record(WeightsRolledBack(id=last.id, weights=restored, by=by, content=Reason(reason=reason)))

    @event("CortexConfigured")
    def _cortex_configured(self, fact: CortexConfigured) -> None:
        self.exists, self.settings = True, fact.content

    @event("PredicateDeclared")
    def _predicate_declared(self, fact: PredicateDeclared) -> None:
        self.predicates = {**self.predicates, normal(fact.content.name): fact}

    @event("OperationDeclared")
    def _operation_declared(self, fact: OperationDeclared) -> None:
        self.operations = {**self.operations, fact.id: fact.content}

    @event("PolicySet")
    def _policy_set(self, fact: PolicySet) -> None:
        self.cedar, self.policy_version = fact.content.cedar, fact.policy_version

    @event("LimitsSet")
    def _limits_set(self, fact: LimitsSet) -> None:
        self.limits = [Limit.model_validate(each) for each in fact.content.limits]

    @event("RegisterViewSaved")
    def _register_view_saved(self, fact: RegisterViewSaved) -> None:
        self.register_views = {**self.register_views, fact.id: fact}

    @event("RegisterViewRemoved")
    def _register_view_removed(self, fact: RegisterViewRemoved) -> None:
        self.register_views = {id: each for id, each in self.register_views.items() if id != fact.id}

    @event("EffectsPaused")
    def _effects_paused(self, fact: EffectsPaused) -> None:
        self.paused = fact.content.reason

    @event("EffectsResumed")
    def _effects_resumed(self, fact: EffectsResumed) -> None:
        self.paused = None

    @event("WeightsProposed")
    def _weights_proposed(self, fact: WeightsProposed) -> None:
        self.proposed_weights = {**self.proposed_weights, fact.id: fact}

    @event("WeightsApproved")
    def _weights_approved(self, fact: WeightsApproved) -> None:
        self.approved_weights = (*self.approved_weights, self.proposed_weights[fact.id])

    @event("WeightsRolledBack")
    def _weights_rolled_back(self, fact: WeightsRolledBack) -> None:
        self.approved_weights = self.approved_weights[:-1]

    handlers: ClassVar = {
        CortexConfigured: "_cortex_configured",
        PredicateDeclared: "_predicate_declared",
        OperationDeclared: "_operation_declared",
        PolicySet: "_policy_set",
        LimitsSet: "_limits_set",
        RegisterViewSaved: "_register_view_saved",
        RegisterViewRemoved: "_register_view_removed",
        EffectsPaused: "_effects_paused",
        EffectsResumed: "_effects_resumed",
        WeightsProposed: "_weights_proposed",
        WeightsApproved: "_weights_approved",
        WeightsRolledBack: "_weights_rolled_back",
    }
