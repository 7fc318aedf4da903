"""What people have declared for one cortex: settings, predicates, operations and policy."""

from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, HttpUrl, TypeAdapter

from aura.domain.arguments import check_schema
from aura.domain.errors import Invalid
from aura.domain.events import Event
from aura.domain.events.charter import (
    CortexConfigured,
    CortexSettings,
    Operation,
    OperationDeclared,
    PolicyContent,
    PolicySet,
    PredicateContent,
    PredicateDeclared,
)
from aura.domain.inputs import Input, JsonObject, Name, Note, Text, at_field, validated
from aura.domain.machine import Machine
from aura.domain.names import Namer, plain
from aura.domain.text import normal
from aura.domain.values import ValueType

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
    cardinality: Literal["one", "many"]
    type: ValueType = "text"
    protected: bool = False
    description: Note | None = None


class OperationDeclaration(Input):
    adapter: Literal["webhook"]
    url: HttpUrl
    idempotent: bool = False
    arguments_schema: JsonObject = Field(default={"type": "object"}, alias="schema")
    description: Note | None = None
    approval_seconds: float = Field(default=3 * 86_400, gt=0, le=_YEAR_SECONDS)
    timeout_seconds: float = Field(default=60, gt=0, le=3600)


class Charter(Machine):
    def __init__(self) -> None:
        self.exists = False
        self.settings = CortexSettings()
        self.predicates: dict[str, PredicateDeclared] = {}
        self.operations: dict[str, Operation] = {}
        self.cedar = ""
        self.policy_version = 0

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
        self.record(
            PredicateDeclared(
                id=namer.predicate(name),
                by=by,
                content=PredicateContent(name=name, description=declared.description or ""),
                **declared.model_dump(exclude={"description"}),
            )
        )

    def declare_operation(self, name: str, declared: OperationDeclaration, by: str) -> None:
        check_schema(declared.arguments_schema)
        if declared.url.username or declared.url.password:
            raise Invalid("url: holds a user name or password, which would stay in the log for ever")
        operation = Operation(
            settings={"url": str(declared.url)},
            description=declared.description or "",
            **declared.model_dump(exclude={"url", "description"}),
        )
        self.record(OperationDeclared(id=plain(name, "operation"), by=by, content=operation))

    def set_policy(self, cedar: str, by: str) -> None:
        self.record(
            PolicySet(policy_version=self.policy_version + 1, by=by, content=PolicyContent(cedar=cedar))
        )

    def evolve(self, fact: Event) -> None:
        match fact:
            case CortexConfigured():
                self.exists, self.settings = True, fact.content
            case PredicateDeclared():
                self.predicates = {**self.predicates, normal(fact.content.name): fact}
            case OperationDeclared():
                self.operations = {**self.operations, fact.id: fact.content}
            case PolicySet():
                self.cedar, self.policy_version = fact.content.cedar, fact.policy_version
