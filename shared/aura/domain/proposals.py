"""What a tick may propose. The same shapes serve the embedded model and the user's own agent."""

from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from aura.domain.inputs import Identifier, Input, JsonObject, Moment, Name, Note, validated
from aura.domain.signals import Claim, ClaimIds, Subject
from aura.errors import Invalid

MAX_PROPOSALS = 200


class ClaimProposal(Claim):
    kind: Literal["claim"]
    signal: Identifier | None = None
    start: int | None = Field(default=None, ge=0)  # where to look for the quote, if it occurs twice


class Watched(Input):
    subject: Subject
    predicate: Name


class ItemBase(Input):
    text: Note
    premises: ClaimIds = []
    parent: Identifier | None = None
    due: Moment | None = None


class PlainItem(ItemBase):
    kind: Literal["goal", "hypothesis", "question", "resume", "workspace", "thread", "rule", "recheck"]


class IntentionProposal(ItemBase):
    kind: Literal["intention"]
    when: Watched | None = None


class ObligationProposal(ItemBase):
    kind: Literal["obligation"]
    debtor: Name
    creditor: Name
    due: Moment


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


Proposal = ClaimProposal | ItemProposal | CloseProposal | ActionProposal | ContradictionProposal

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
