"""Events of the mailboxes that a cortex follows."""

from datetime import date
from typing import Literal

from aura.domain.events.base import MAILBOXES, Event, Record


class MailboxSettings(Record):
    host: str
    port: int
    security: Literal["tls", "starttls"]
    username: str
    password: str  # the name of a secret
    folders: tuple[str, ...]
    since: date | None = None
    interpret: bool
    every_seconds: float
    max_letter_bytes: int


class MailboxAdded(Event, name="mailbox.added"):
    """It replaces a mailbox of the same name."""

    topics = (MAILBOXES,)
    id: str
    revision: str
    by: str
    content: MailboxSettings


class MailboxRemoved(Event, name="mailbox.removed"):
    topics = (MAILBOXES,)
    id: str
    by: str
