"""What a tick may propose. The same shapes serve the embedded model and the user's own agent."""

from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field, TypeAdapter, model_validator

from aura.domain.inputs import Identifier, Input, Json, JsonObject, Moment, Name, Note, Text, validated
from aura.domain.mind.items import PlainKind
from aura.domain.signals import ClaimIds, ClaimInput, Subject
from aura.errors import Invalid

MAX_PROPOSALS = 200
MAX_CHANGES = 100


class Declined(NamedTuple):
    """A part of a model's reply that could not be made into a proposal that the gate would take."""

    said: object
    reason: str
    predicate: str | None = None
    signal: str | None = None  # the one that it was read in, where a tick read several


class Quoted(Input):
    quote: Text = Field(min_length=1)
    start: int | None = Field(default=None, ge=0)  # where to look for the quote, if it occurs twice

    @model_validator(mode="before")
    @classmethod
    def _the_words_alone_will_do(cls, data: object) -> object:
        return {"quote": data} if isinstance(data, str) else data


class Derivation(Input):
    """`last_day` takes a date and a duration; `multiple`, a number of months and an amount."""

    operation: Literal["last_day", "multiple"]
    operands: tuple[Name, Name]


class ClaimProposal(ClaimInput):
    kind: Literal["claim"]
    signal: Identifier | None = None
    start: int | None = Field(default=None, ge=0)
    also: list[Quoted] = Field(default=[], max_length=10)
    derived: Derivation | None = None

    @model_validator(mode="before")
    @classmethod
    def _a_derived_value_is_computed(cls, data: object) -> object:
        return {"value": None} | data if isinstance(data, dict) and data.get("derived") else data


class ChangeProposal(Quoted):
    """`old` and `new` are the words that an edit swaps."""

    clause: Name
    action: Literal["replace", "edit", "delete"]
    old: Note | None = None
    new: Text | None = None


class DocumentProposal(Input):
    kind: Literal["document"]
    signal: Identifier
    title: Name | None = None
    number: Name | None = None
    date: Moment | None = None
    parties: list[Name] = Field(default=[], max_length=20)
    amends: Name | None = None
    effective: Moment | None = None
    changes: list[ChangeProposal] = Field(default=[], max_length=MAX_CHANGES)


class Watched(Input):
    subject: Subject
    predicate: Name


class CountedFrom(Watched):
    """A date that the cortex believes, and how long before or after it."""

    before: Name | None = None
    after: Name | None = None


class ItemBase(Input):
    text: Note
    premises: ClaimIds = []
    parent: Identifier | None = None
    due: Moment | None = None


class PlainItem(ItemBase):
    kind: PlainKind


class IntentionProposal(ItemBase):
    kind: Literal["intention"]
    when: Watched | None = None


class ObligationProposal(ItemBase):
    kind: Literal["obligation"]
    debtor: Name
    creditor: Name
    repeat: Name | None = Field(default=None, description="An RFC 5545 rule: FREQ=MONTHLY;BYMONTHDAY=5")
    start: Moment | None = Field(default=None, alias="from")
    until: Moment | None = None
    due_from: CountedFrom | None = None
    amount: Json = None
    amount_from: Watched | None = None
    settled_by: Watched | None = None

    @model_validator(mode="after")
    def _says_when(self) -> "ObligationProposal":
        if not (self.due or self.due_from or (self.repeat and self.start)):
            raise ValueError("due: is required, unless there is `repeat` with `from`, or `due_from`")
        if self.due_from and (self.due or self.repeat):
            raise ValueError("due_from: gives the day, so leave out `due` and `repeat`")
        if self.until and not self.repeat:
            raise ValueError("until: ends a rule, and there is no `repeat`")
        if self.amount is not None and self.amount_from:
            raise ValueError("give `amount` or `amount_from`, not both")
        return self

    @property
    def is_scheduled(self) -> bool:
        return (
            bool(self.repeat or self.due_from or self.amount_from or self.settled_by)
            or self.amount is not None
        )


class PredictionProposal(ItemBase):
    kind: Literal["prediction"]
    probability: float = Field(ge=0, le=1)
    due: Moment


class NoteProposal(ItemBase):
    kind: Literal["note"]
    replaces: Annotated[list[Identifier], Field(max_length=200)] = []


class MergeProposal(ItemBase):
    kind: Literal["merge"]
    entities: list[Name] = Field(min_length=2, max_length=10)


class WakeProposal(ItemBase):
    kind: Literal["wake"]
    at: Moment


ItemProposal = (
    PlainItem
    | IntentionProposal
    | ObligationProposal
    | PredictionProposal
    | NoteProposal
    | MergeProposal
    | WakeProposal
)


class Closing(Input):
    reason: Note
    outcome: Name | None = None
    premises: ClaimIds = []


class CloseProposal(Closing):
    kind: Literal["close"]
    item: Identifier


class ActionRequest(Input):
    operation: Name
    arguments: JsonObject = {}
    reason: Note
    premises: ClaimIds = []


class ActionProposal(ActionRequest):
    kind: Literal["action"]


class ContradictionReport(Input):
    claims: Annotated[ClaimIds, Field(min_length=2)]
    reason: Note


class ContradictionProposal(ContradictionReport):
    kind: Literal["contradiction"]


Proposal = (
    ClaimProposal | DocumentProposal | ItemProposal | CloseProposal | ActionProposal | ContradictionProposal
)

_KINDS: dict[str, TypeAdapter[Any]] = {
    kind: TypeAdapter(shape)
    for shape in Proposal.__args__
    for kind in shape.model_fields["kind"].annotation.__args__
}


def read_proposal(raw: object) -> Proposal:
    kind = raw.get("kind") if isinstance(raw, dict) else None
    if not isinstance(kind, str) or kind not in _KINDS:
        raise Invalid(f"kind: must be one of {', '.join(_KINDS)}")
    proposal: Proposal = validated(_KINDS[kind], raw)
    return proposal
