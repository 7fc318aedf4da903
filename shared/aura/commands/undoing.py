"""Takes an import back: its claims are retracted, and the file can be read afresh."""

from operator import methodcaller

from aura.api import Undone
from aura.core import Core
from aura.domain.events import Event
from aura.domain.events.base import MIND, Reason
from aura.domain.events.files import ImportUndone
from aura.domain.events.reality import ClaimRetracted
from aura.store.queries import files, imports

SIGNALS_IN_A_COMMIT = 200


async def undo(core: Core, cortex: str, file: str, reason: str, by: str) -> Undone:
    """What another file also says stays. Run again after an interruption, it does the rest."""
    await files.require_file(await core.latest(cortex), file)
    why = Reason(reason=reason)
    async with core.locks.holding(f"tables of {cortex}"):
        result = Undone(id=file, position=(await core.latest(cortex)).position)
        held = await imports.signals_held(core.db, file)
        own = sorted(signal for signal, elsewhere in held.items() if not elsewhere)
        result.kept = len(held) - len(own)
        for first in range(0, len(own) or 1, SIGNALS_IN_A_COMMIT):
            signals = own[first : first + SIGNALS_IN_A_COMMIT]
            claims = await imports.claims_in_force(core.db, signals)
            events: list[Event] = [
                ImportUndone(id=file, signals=tuple(signals), by=by, content=why, sources=(file,))
            ]
            events += [
                ClaimRetracted(id=claim, by=by, content=why, sources=(signal,))
                for claim, signal in claims.items()
            ]
            await core.progress.wait(cortex, result.position)
            result.position = await core.minds.change(cortex, MIND, methodcaller("note", *events))
            result.retracted += len(claims)
        await core.progress.wait(cortex, result.position)
    return result
