"""Imports one downloaded letter, as an upload of the same bytes would."""

import asyncio
import hashlib
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from aura.commands.importing import Import, Read
from aura.commands.intake import Intake
from aura.core import Core
from aura.domain.events.installation import TokenIssued
from aura.domain.events.mailboxes import MailboxAdded
from aura.domain.files import ReadOptions
from aura.files.findings import Source
from aura.settings import Settings
from aura.store.queries import imports


class Letter(NamedTuple):
    path: Path
    folder: str
    uid: int
    arrived_at: datetime | None


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _rights(cortex: str, mailbox: MailboxAdded) -> TokenIssued:
    """Anyone can write a letter, so an attachment may neither declare a predicate nor pose as the CRM."""
    return TokenIssued(
        id=mailbox.revision,
        digest="",
        principal=f"mailbox:{mailbox.id}",
        role="producer",
        cortexes=(cortex,),
        origins=("mail:*",),
        by=mailbox.by,
    )


class LetterImporter:
    def __init__(self, core: Core, intake: Intake, settings: Settings, read: Read) -> None:
        self._core, self._intake, self._settings, self._read = core, intake, settings, read

    async def store(self, cortex: str, mailbox: MailboxAdded, letter: Letter) -> bool:
        """Whether all of it could be read. A letter that was imported before stays as it is, even undone."""
        core, digest = self._core, await asyncio.to_thread(_digest, letter.path)
        known = await core.latest(cortex)
        if (failures := await imports.last_failures(core.db, known.namer.id("fil", digest))) is not None:
            return not failures
        source = Source(
            letter.path,
            f"{mailbox.id} {letter.folder.replace('/', '.')} {letter.uid}.eml",
            f"letter-{digest[:20]}",  # the same under any UID
            min(letter.arrived_at or core.now(), core.now()),
            ReadOptions(interpret=mailbox.content.interpret),
            known.zone,
            {},
        )
        token = _rights(cortex, mailbox)
        job = Import(core, self._intake, self._settings, cortex, token, source, digest, dry_run=False)
        return not (await job.run(self._read)).failures
