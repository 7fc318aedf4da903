"""One cortex, whole and in the clear, as JSON Lines: each commit of its log, then each original."""

import base64
from collections.abc import AsyncIterator
from typing import Any

from pydantic_core import to_json

from aura.core import Core
from aura.domain.events import Event
from aura.domain.events.files import FileStored
from aura.log.originals import get_original
from aura.store.knowledge import Knowledge
from aura.store.queries import export_rows

FORMAT = 1
COMMITS_AT_ONCE = 500


def _line(kind: str, **fields: object) -> bytes:
    return to_json({"type": kind, **fields}) + b"\n"


def _event(event: Event) -> dict[str, Any]:
    hidden: dict[str, Any] = {"parts": True, "content": {"key"}} if isinstance(event, FileStored) else {}
    return {
        "name": event.name,
        "version": event.version,
        "data": event.model_dump(mode="json", exclude=hidden),
    }


async def export(core: Core, known: Knowledge) -> AsyncIterator[bytes]:
    """What was erased has no content. The last line tells a whole export from one that was cut."""
    yield _line("cortex", format=FORMAT, name=known.cortex, position=known.position, exported_at=core.now())
    after, count, files = 0, 0, dict[str, FileStored]()
    while links := await export_rows.links_after(known, after, COMMITS_AT_ONCE):
        for after, recorded_at, chain in links:
            commit = await core.commit_at(known.cortex, after)
            events = await export_rows.less_erased(known, [entry.event for entry in commit.entries])
            files |= {each.id: each for each in events if isinstance(each, FileStored)}
            about = {"position": after, "recorded_at": recorded_at, "id": commit.id, "topic": commit.topic}
            yield _line("commit", **about, chain=chain, events=list(map(_event, events)))
        count += len(links)
    kept = 0
    for id in files:
        if original := await export_rows.original_if_kept(known, id):
            kept, offset = kept + 1, 0
            async for data in get_original(core.broker, original.key, original.parts):
                text = base64.b64encode(data).decode()
                yield _line("original", file=id, name=original.name, offset=offset, base64=text)
                offset += len(data)
    yield _line("end", commits=count, originals=kept)
