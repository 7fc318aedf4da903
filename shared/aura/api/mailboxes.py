"""The mailboxes that a cortex follows."""

from datetime import date, datetime
from typing import Literal

from aura.api.base import Answer


class FolderProgress(Answer):
    name: str
    uid_validity: int
    last_uid: int = 0
    waiting: int = 0  # on the server, at the last check
    read: int = 0
    failed: int = 0  # among those read: with a part that could not be, which the list of files shows
    skipped: int = 0  # too large, or flagged as a draft, deleted or junk


class SkippedLetter(Answer):
    folder: str
    uid: int
    cause: str
    code: str | None = None


class Mailbox(Answer):
    name: str
    host: str
    port: int
    security: str
    username: str
    password: str  # the name of a secret
    folders: list[str]
    since: date | None
    interpret: bool
    every_seconds: float
    max_letter_bytes: int
    added_by: str
    state: Literal["starting", "following", "paused"]
    paused: str | None  # the cause
    paused_at: datetime | None
    checked_at: datetime | None
    progress: list[FolderProgress]
    skipped: list[SkippedLetter]  # the latest 20
    paused_code: str | None = None
