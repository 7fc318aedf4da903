"""A signal and its claims, as a producer sends them."""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter, field_validator, model_validator

from aura.domain.inputs import Identifier, Input, Json, JsonObject, Moment, Name, Text
from aura.domain.ranking import Kind

MAX_SIGNALS_IN_LIST = 1000
MAX_CLAIMS_IN_SIGNAL = 10_000
MAX_TEXT_CHARACTERS = 4_000_000

Mode = Literal["stated", "promised", "planned", "inferred"]
ClaimIds = Annotated[list[Identifier], Field(max_length=100)]
Scheme = Annotated[str, Field(pattern=r"^[\w-]{1,32}$")]


class Subject(Input):
    """An entity, by its name and any outside ids (tax id, e-mail, phone)."""

    name: Name
    ids: dict[Scheme, Name] = Field(default_factory=dict, max_length=16)

    @model_validator(mode="before")
    @classmethod
    def _a_name_alone_will_do(cls, data: object) -> object:
        return {"name": data} if isinstance(data, str) else data


class ClaimInput(Input):
    subject: Subject
    predicate: Name
    value: Json
    valid_from: Moment | None = None
    valid_to: Moment | None = None
    quote: Text | None = None
    supersedes: ClaimIds = Field(default_factory=list)
    negated: bool = False
    mode: Mode = "stated"
    premises: ClaimIds = Field(default_factory=list)


class SignalInput(Input):
    id: Identifier | None = None
    origin: Name | None = None
    occurred_at: Moment | None = None
    thread: Name | None = None
    speaker: Name | None = None
    interpret: bool | None = None
    echo: bool | None = None
    kind: Kind | None = None
    importance: Annotated[float, Field(ge=0, le=1, strict=False)] | None = None
    text: Text | None = None
    claims: list[ClaimInput] = Field(default_factory=list, max_length=MAX_CLAIMS_IN_SIGNAL)
    metadata: JsonObject = Field(default_factory=dict)

    @property
    def is_echo(self) -> bool:
        """In a transcript, the assistant's turns are what the cortex itself recalled."""
        return (self.speaker or "").lower() in ("assistant", "ассистент") if self.echo is None else self.echo

    @field_validator("text")
    @classmethod
    def _bounded(cls, text: str | None) -> str | None:
        if text and len(text) > MAX_TEXT_CHARACTERS:
            raise ValueError(f"is over {MAX_TEXT_CHARACTERS:,} characters; send it as several signals")
        return text

    @model_validator(mode="after")
    def _says_something(self) -> "SignalInput":
        has_text = bool(self.text and not self.text.isspace())
        if not has_text and not self.claims:
            raise ValueError("a signal needs text or claims")
        if self.interpret and not has_text:
            raise ValueError("interpret is true, but there is no text to interpret")
        return self


SIGNAL = TypeAdapter(SignalInput)
SUBJECT = TypeAdapter(Subject)
