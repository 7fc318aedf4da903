"""Importing this package registers every event of the stored format."""

from aura.domain.events import (
    actions,
    charter,
    documents,
    files,
    installation,
    mailboxes,
    mind,
    moves,
    notices,
    reality,
    recall,
)
from aura.domain.events.base import EVENT_TYPES, Event

__all__ = [
    "EVENT_TYPES",
    "Event",
    "actions",
    "charter",
    "documents",
    "files",
    "installation",
    "mailboxes",
    "mind",
    "moves",
    "notices",
    "reality",
    "recall",
]
