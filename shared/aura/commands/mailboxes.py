"""Adding, listing and removing mailboxes. They are read from the log, never from the projections."""

from aura.api import Mailbox, Written
from aura.core import Core
from aura.domain.events.base import MAILBOXES
from aura.domain.events.mailboxes import MailboxAdded
from aura.domain.mailboxes import MailboxProgress, MailboxRequest
from aura.log.marks import Mark


async def add(core: Core, cortex: str, name: str, request: MailboxRequest, by: str) -> Written:
    await core.charter(cortex)
    position = await core.mailboxes.change(cortex, MAILBOXES, lambda each: each.add(name, request, by))
    await core.hints.send("mailboxes", cortex)
    return Written(id=name, position=position)


async def remove(core: Core, cortex: str, name: str, by: str) -> Written:
    await core.charter(cortex)
    position = await core.mailboxes.change(cortex, MAILBOXES, lambda each: each.remove(name, by))
    return Written(id=name, position=position)


async def followed(core: Core, cortex: str) -> dict[str, MailboxAdded]:
    return (await core.mailboxes.load(cortex, MAILBOXES)).followed


async def progress_of(core: Core, cortex: str, mailbox: MailboxAdded) -> Mark[MailboxProgress]:
    mark = Mark(core.broker, core.keys, f"aura.marks.mailbox.{cortex}.{mailbox.id}", MailboxProgress())
    await mark.load()
    mark.value = mark.value.under(mailbox)
    return mark


async def described(core: Core, cortex: str) -> list[Mailbox]:
    await core.charter(cortex)
    found = []
    for name, mailbox in sorted((await followed(core, cortex)).items()):
        progress = (await progress_of(core, cortex, mailbox)).value
        begun = progress.checked_at or progress.folders
        found.append(
            Mailbox(
                name=name,
                added_by=mailbox.by,
                state="paused" if progress.paused else "following" if begun else "starting",
                progress=list(progress.folders.values()),
                **progress.model_dump(include={"paused", "paused_at", "checked_at", "skipped"}),
                **mailbox.content.model_dump(),
            )
        )
    return found
