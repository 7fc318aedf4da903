"""Texts, and the facts read from them, as a person checks them."""

from datetime import datetime
from typing import Literal

from aura.api.base import Answer, Place, Remark
from aura.api.knowledge import Claim
from aura.api.signals import Signal


class DocumentSummary(Answer):
    id: str  # its signal's
    title: str | None  # the name of the document, once it has been read as one
    opening: str
    place: Place | None
    speaker: str | None
    stated_at: datetime  # the date written in it, once it has been read as a document
    status: Literal["stored", "waiting", "interpreted", "parked"]
    facts: int
    unconfirmed: int
    refused: int


class Fact(Answer):
    claim: Claim
    state: Literal["unconfirmed", "confirmed", "stated", "corrected", "dropped"]
    correction: Claim | None = None  # the latest that stands
    decision: Remark | None = None  # the last confirmation or retraction


class Review(Answer):
    signal: Signal
    subject: str | None  # what its facts are about, if it is a document
    facts: list[Fact]  # in the order of their quotes
    next: str | None = None
    total: int
