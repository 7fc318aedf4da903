"""Checks each mailbox when it is due. A folder's cursor moves only after the letter is in the log."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

from aura.adapters.secrets import MissingSecret, Vault
from aura.api import FolderProgress, SkippedLetter
from aura.commands import mailboxes
from aura.domain.events.base import MAILBOXES
from aura.domain.events.mailboxes import MailboxAdded
from aura.domain.mailboxes import MailboxProgress
from aura.errors import AuraError
from aura.files.mail_flags import by_folder
from aura.language.text import clean, shortened
from aura.log.broker import Overtaken
from aura.log.marks import Mark
from aura.store.queries.topics import cortexes_with
from aura_services.gateway.mail.imap import Imap, MailTrouble
from aura_services.gateway.mail.letters import Letter, LetterImporter
from aura_services.runtime.fault_points import fault_point
from aura_services.runtime.service import Service, report

MAILBOXES_AT_ONCE = 4
LETTERS_IN_A_TURN = 200  # of one folder, so that a long one holds up no other
MAX_CAUSE_CHARACTERS = 500


class _Check:
    """One connection to one mailbox."""

    def __init__(
        self,
        service: Service,
        importer: LetterImporter,
        cortex: str,
        mailbox: MailboxAdded,
        mark: Mark[MailboxProgress],
    ) -> None:
        self._service, self._importer = service, importer
        self._cortex, self._mailbox, self._mark = cortex, mailbox, mark

    async def run(self) -> None:
        vault = Vault(self._service.settings.operation_secrets, self._cortex)
        try:
            troubles = await self._read_folders(vault.get(self._mailbox.content.password))
        except (MissingSecret, MailTrouble, AuraError) as error:
            troubles = [str(error)]
        except Overtaken:
            raise
        except Exception as error:
            report("mailbox failed", error, cortex=self._cortex, mailbox=self._mailbox.id)
            troubles = [f"a letter could not be stored ({type(error).__name__}); see the gateway's log"]
        cause = shortened(clean(vault.scrubbed("; ".join(troubles))), MAX_CAUSE_CHARACTERS)
        self._mark.value.checked(self._service.core.now(), cause or None)
        await self._mark.save()

    async def _read_folders(self, password: str) -> list[str]:
        """One folder's trouble does not keep the others from being read."""
        imap = await asyncio.to_thread(Imap, self._mailbox.content, self._service.settings.tls_ca)
        troubles = []
        try:
            await asyncio.to_thread(imap.log_in, password)
            for folder in self._mailbox.content.folders:
                try:
                    await self._read_folder(imap, folder)
                except MailTrouble as trouble:
                    troubles.append(str(trouble))
            await asyncio.to_thread(imap.log_out)
        finally:
            imap.drop()
        return troubles

    async def _read_folder(self, imap: Imap, name: str) -> None:
        folder = await asyncio.to_thread(imap.examine, name)
        progress = self._mark.value.opened(name, folder.uid_validity)
        uids = await asyncio.to_thread(imap.uids_after, folder, progress.last_uid)
        progress.waiting = len(uids)
        for uid in uids[:LETTERS_IN_A_TURN]:
            if not await self._is_wanted():
                return
            with TemporaryDirectory(prefix="aura-letter-") as scratch:
                await self._read_letter(imap, progress, uid, Path(scratch) / "file")
            fault_point("after_letter")
            progress.last_uid, progress.waiting = uid, progress.waiting - 1
            await self._mark.save()

    async def _is_wanted(self) -> bool:
        followed = await mailboxes.followed(self._service.core, self._cortex)
        return followed.get(self._mailbox.id) == self._mailbox and not self._service.stopping.is_set()

    async def _read_letter(self, imap: Imap, progress: FolderProgress, uid: int, path: Path) -> None:
        def skip(cause: str) -> None:
            self._mark.value.skip(SkippedLetter(folder=progress.name, uid=uid, cause=cause))

        if not (envelope := await asyncio.to_thread(imap.envelope, uid)):
            return None
        if kind := by_folder(envelope.flags):
            return skip(f"it is flagged as a {kind}")
        limit = self._mailbox.content.max_letter_bytes
        size = envelope.size if envelope.size > limit else await asyncio.to_thread(imap.download, uid, path)
        if size is None:
            return None
        if size > limit:
            return skip(f"it is over max_letter_bytes ({limit:,})")
        letter = Letter(path, progress.name, uid, envelope.arrived_at)
        progress.failed += not await self._importer.store(self._cortex, self._mailbox, letter)
        progress.read += 1
        return None


async def follow_mailboxes(service: Service, importer: LetterImporter) -> None:
    core = service.core

    async def find() -> list[str]:
        cortexes = await cortexes_with(core.db, MAILBOXES)
        return [f"{cortex} {name}" for cortex in cortexes for name in await mailboxes.followed(core, cortex)]

    async def check(thing: str) -> None:
        cortex, name = thing.split()
        if mailbox := (await mailboxes.followed(core, cortex)).get(name):
            mark = await mailboxes.progress_of(core, cortex, mailbox)
            if mark.value.is_due(mailbox.content.every_seconds, core.now()):
                await _Check(service, importer, cortex, mailbox, mark).run()

    await service.share_out("mailbox", "mailboxes", find, check, MAILBOXES_AT_ONCE)
