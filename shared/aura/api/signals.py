"""Signals, and what was read in them."""

from datetime import datetime
from typing import Any, Literal

from aura.api.base import Answer, Place


class Receipt(Answer):
    id: str
    position: int
    duplicate: bool
    claims: list[str]


class Named(Answer):
    name: str
    ids: dict[str, str] = {}


class DocumentParty(Answer):
    spelling: Named
    called: list[str] = []


class DocumentChange(Answer):
    clause: str
    action: Literal["replace", "edit", "delete"]
    effective: str | None = None
    old: str | None = None
    new: str | None = None


class Document(Answer):
    """A document's frame."""

    subject: Named
    title: str | None = None
    number: str | None = None
    date: str | None = None
    parties: list[DocumentParty] = []
    amends: Named | None = None
    effective: str | None = None
    changes: list[DocumentChange] = []


class RefusedReading(Answer):
    id: str
    position: int
    tick: str
    signal: str
    place: Place | None
    reason: str
    proposal: Any
    code: str | None = None


class Signal(Answer):
    id: str
    status: Literal["stored", "waiting", "interpreted", "parked", "erased"]
    position: int
    recorded_at: datetime
    occurred_at: datetime
    sent_by: str
    origin: str | None
    thread: str | None
    speaker: str | None
    text: str | None
    metadata: dict[str, Any] | None
    claims: list[str]
    cause: str | None = None
    place: Place | None = None
    refused: int = 0  # readings of it that wait for a person
    document: Document | None = None
    origin_label: str | None = None
    code: str | None = None  # of its `cause`


class Rejection(Answer):
    id: str
    position: int
    cause: str
    detail: str | None
    body: str | None
    code: str | None = None


class Doomed(Answer):
    kind: str  # signal, file, rejection, claim, item, action, tick, mark or reason
    id: str
    text: str  # its beginning


class Erasure(Answer):
    """What an erasure would destroy."""

    digest: str
    counts: dict[str, int]
    items: list[Doomed]  # up to 1,000 of each kind
    others: list[str]  # other entities, which lose claims whose evidence goes
    beyond_reach: list[str]  # settings that hold the name, and that only an admin can change
    unsearched: list[str] = []  # files whose originals were too large, or too damaged, to search for it
