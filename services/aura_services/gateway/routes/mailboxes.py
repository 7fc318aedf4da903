from fastapi import APIRouter

from aura.api import Mailbox, Page, Written
from aura.commands import mailboxes
from aura.domain.mailboxes import MailboxRequest
from aura_services.gateway.requests import CORTEX, Admin, Reader, Route

router = APIRouter(prefix=CORTEX, route_class=Route, tags=["mailboxes"])


@router.put("/mailboxes/{name}")
async def add_mailbox(caller: Admin, name: str, body: MailboxRequest) -> Written:
    """Follow IMAP folders, or replace a mailbox's settings. The list shows how the first check went."""
    return await mailboxes.add(caller.core, caller.cortex, name, body, caller.name)


@router.get("/mailboxes")
async def list_mailboxes(caller: Reader) -> Page[Mailbox]:
    return Page(items=await mailboxes.described(caller.core, caller.cortex))


@router.delete("/mailboxes/{name}")
async def remove_mailbox(caller: Admin, name: str) -> Written:
    """Stop following it. The letters that were read stay."""
    return await mailboxes.remove(caller.core, caller.cortex, name, caller.name)
