"""The shapes of JSON columns that are read as they are, with no cost of validation."""

from typing import Any, NotRequired, TypedDict

from aura.domain.knowledge.values import ValueType


class StoredSpelling(TypedDict):
    name: str
    ids: NotRequired[dict[str, str]]


class StoredClaimContent(TypedDict):
    """A dumped ClaimContent."""

    subject: StoredSpelling
    predicate: str
    origin: str
    said: Any
    type: ValueType
    value: Any
    object: NotRequired[StoredSpelling | None]
    clauses: NotRequired[list[str | None]]


class StoredModelCall(TypedDict):
    """A dumped ModelCall."""

    request: dict[str, Any]  # the body, as it was sent
    reply: str
