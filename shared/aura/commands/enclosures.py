"""Finds what an outgoing letter takes from the store: its files, and the letter that it answers."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from aura.adapters.base import Attachment, Enclosures
from aura.core import Core
from aura.domain.actions.letters import MAX_ATTACHED_BYTES, is_message_id, references_for
from aura.domain.files import size_text
from aura.errors import Invalid, NotFound
from aura.log.originals import get_original
from aura.store.knowledge import Knowledge
from aura.store.queries import files, signals


class Located(NamedTuple):
    originals: list[files.StoredOriginal]
    references: list[str]


@contextmanager
def _argument(name: str) -> Iterator[None]:
    try:
        yield
    except (Invalid, NotFound) as error:
        raise Invalid(f"arguments.{name}: {error.detail}") from None


async def locate(known: Knowledge, adapter: str, arguments: dict[str, Any]) -> Located:
    """Raises Invalid if something is missing or erased. Other adapters enclose nothing."""
    found = Located([], [])
    if adapter != "email":
        return found
    with _argument("attachments"):
        size = 0
        for file in dict.fromkeys(arguments.get("attachments", ())):
            found.originals.append(await files.original(known, file))
            size += (await files.file(known, file)).size
        if size > MAX_ATTACHED_BYTES:
            raise Invalid(f"together they are over {size_text(MAX_ATTACHED_BYTES)}")
    with _argument("in_reply_to"):
        if is_message_id(answered := arguments.get("in_reply_to", "")):
            found.references.append(answered)
        elif answered:
            found.references.extend(references_for(await signals.signal(known, answered)))
    return found


async def load(core: Core, cortex: str, arguments: dict[str, Any]) -> Enclosures:
    if not (arguments.get("attachments") or arguments.get("in_reply_to")):
        return Enclosures()
    originals, references = await locate(await core.latest(cortex), "email", arguments)
    attachments = [
        Attachment(name, b"".join([part async for part in get_original(core.broker, key, parts)]))
        for name, key, parts in originals
    ]
    return Enclosures(attachments, references)
