"""Which mailboxes a cortex follows, how far each has been read, and when it is next checked."""

import re
from datetime import date, datetime, timedelta
from typing import Annotated, ClassVar, Literal

from eventsourcing.domain import event
from pydantic import AfterValidator, BaseModel, Field

from aura.api import FolderProgress, SkippedLetter
from aura.domain.aggregate import LogAggregate
from aura.domain.events.mailboxes import MailboxAdded, MailboxRemoved, MailboxSettings
from aura.domain.files import MAX_WHOLE_BYTES
from aura.domain.inputs import Input
from aura.domain.names import fresh_id, plain
from aura.domain.retries import retry_pause
from aura.domain.secret_names import SecretName
from aura.errors import Invalid, NotFound

MAX_MAILBOXES = 50  # of one cortex
MAX_FOLDERS = 50
MAX_SKIPPED_LISTED = 20
_PORTS = {"tls": 993, "starttls": 143}


def _one_line(text: str) -> str:
    if not text.isprintable():
        raise ValueError("holds a line break or another control character")
    return text


def _a_host(text: str) -> str:
    if not re.fullmatch(r"[\w.-]+|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*", text):
        raise ValueError("must be a host's name or address alone, with no scheme and no port")
    return text


_Line = Annotated[str, Field(min_length=1, max_length=255), AfterValidator(_one_line)]


class MailboxRequest(Input):
    host: Annotated[_Line, AfterValidator(_a_host)]
    port: int | None = Field(None, ge=1, le=65535, description="Default: 993, or 143 with starttls.")
    security: Literal["tls", "starttls"] = "tls"
    username: _Line
    password: SecretName = Field(description="The name of a secret, and never its value.")
    folders: list[_Line] = Field(default=["INBOX"], min_length=1, max_length=MAX_FOLDERS)
    since: date | None = Field(None, description="Leave out the letters that arrived before this day.")
    interpret: bool = Field(True, description="Whether the model reads the letters.")
    every_seconds: float = Field(60, ge=1, le=86_400)
    max_letter_bytes: int = Field(64 * 2**20, ge=1024, le=MAX_WHOLE_BYTES)

    def settings(self) -> MailboxSettings:
        settled = {"port": self.port or _PORTS[self.security], "folders": tuple(dict.fromkeys(self.folders))}
        return MailboxSettings.model_validate(self.model_dump() | settled)


class Mailboxes(LogAggregate):
    def __init__(self) -> None:
        self.followed: dict[str, MailboxAdded] = {}

    def add(self, name: str, request: MailboxRequest, by: str) -> None:
        if plain(name, "mailbox") not in self.followed and len(self.followed) >= MAX_MAILBOXES:
            raise Invalid(f"a cortex follows at most {MAX_MAILBOXES} mailboxes; remove one first")
        self.record(MailboxAdded(id=name, revision=fresh_id("rev"), by=by, content=request.settings()))

    def remove(self, name: str, by: str) -> None:
        if name not in self.followed:
            raise NotFound(f"there is no mailbox {name[:80]!a}; `aura mailbox list` shows them")
        self.record(MailboxRemoved(id=name, by=by))

    @event("Added")
    def _added(self, fact: MailboxAdded) -> None:
        self.followed = {**self.followed, fact.id: fact}

    @event("Removed")
    def _removed(self, fact: MailboxRemoved) -> None:
        self.followed = {name: each for name, each in self.followed.items() if name != fact.id}

    handlers: ClassVar = {MailboxAdded: "_added", MailboxRemoved: "_removed"}


class MailboxProgress(BaseModel):
    """Disposable: without it the folders are read again, and nothing is stored twice."""

    revision: str = ""
    selection: str = ""  # the settings that say which letters a folder's cursor has passed
    folders: dict[str, FolderProgress] = {}
    skipped: list[SkippedLetter] = []
    checked_at: datetime | None = None
    failures: int = 0  # in a row
    paused: str | None = None
    paused_at: datetime | None = None

    def under(self, mailbox: MailboxAdded) -> "MailboxProgress":
        """New settings are tried at once. They keep the cursors if they select the same letters."""
        if self.revision == mailbox.revision:
            return self
        settings = mailbox.content
        selection = settings.model_dump_json(include={"host", "username", "since", "max_letter_bytes"})
        fresh = MailboxProgress(revision=mailbox.revision, selection=selection)
        if selection == self.selection:
            fresh.folders = {name: each for name, each in self.folders.items() if name in settings.folders}
            fresh.skipped = self.skipped
        return fresh

    def is_due(self, every_seconds: float, now: datetime) -> bool:
        if not self.checked_at or (not self.paused and any(each.waiting for each in self.folders.values())):
            return True
        return now >= self.checked_at + retry_pause(timedelta(seconds=every_seconds), self.failures)

    def opened(self, folder: str, uid_validity: int) -> FolderProgress:
        """Under another UIDVALIDITY the old numbers mean nothing, so the folder is read from its start."""
        if folder not in self.folders or self.folders[folder].uid_validity != uid_validity:
            self.folders[folder] = FolderProgress(name=folder, uid_validity=uid_validity)
            self.skipped = [each for each in self.skipped if each.folder != folder]
        return self.folders[folder]

    def skip(self, letter: SkippedLetter) -> None:
        self.folders[letter.folder].skipped += 1
        self.skipped = [*self.skipped, letter][-MAX_SKIPPED_LISTED:]

    def checked(self, now: datetime, trouble: str | None) -> None:
        self.checked_at, self.paused = now, trouble
        self.failures, self.paused_at = (self.failures + 1, self.paused_at or now) if trouble else (0, None)
