"""Finds the kept originals that name someone, where no signal need do so."""

import asyncio
from collections.abc import Sequence

from aura.core import Core
from aura.domain.knowledge.mentions import Names
from aura.files.all_text import Leftovers
from aura.log.originals import get_original
from aura.store.queries.imports import searchable_originals

LARGEST_BYTES = 32 * 2**20
ALL_BYTES = 512 * 2**20


async def naming(core: Core, cortex: str, names: Names, known: Sequence[str]) -> tuple[list[str], list[str]]:
    """The ids of those that do, and of those that could not be searched. `known` need no search."""
    files = await searchable_originals(core.db, cortex, [each for each in known if each.startswith("fil_")])
    found, unsearched, room = [], [], ALL_BYTES
    for id, size, key, parts in files:
        if size > min(room, LARGEST_BYTES):
            unsearched.append(id)
            continue
        data = b"".join([part async for part in get_original(core.broker, key, parts)])
        leftovers = Leftovers(allowed := min(room, 2 * LARGEST_BYTES))
        try:
            if await asyncio.to_thread(any, map(names.occur_in_long, leftovers.texts(data))):
                found.append(id)
        except Exception:  # whatever is wrong with one file, the person is told and the erasure goes on
            unsearched.append(id)
        room -= allowed - leftovers.room
    return found, unsearched
