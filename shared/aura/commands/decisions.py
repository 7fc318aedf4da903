"""Commits a person's decision only if no other came between reading the state and writing it."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from operator import methodcaller
from typing import NamedTuple

from aura.api import Written
from aura.core import Core
from aura.domain.events import Event
from aura.domain.events.base import MIND
from aura.errors import Unavailable
from aura.log.broker import Overtaken
from aura.log.repository import MAX_RACES
from aura.store.knowledge import Knowledge


class Ruling(NamedTuple):
    """With no events, the state is already as asked."""

    about: str
    events: Sequence[Event] = ()


async def commit_decision(
    core: Core, cortex: str, decide: Callable[[Knowledge], Awaitable[Ruling]]
) -> Written:
    """Whoever loses a race decides again on the winner's result, and so is refused as if they came later."""
    for _ in range(MAX_RACES):
        known = await core.latest(cortex)
        about, events = await decide(known)
        if not events:
            return Written(id=about, position=known.position)
        with suppress(Overtaken):
            position = await core.minds.change(cortex, MIND, methodcaller("note", *events), known.position)
            return Written(id=about, position=position)
    raise Unavailable(f"too many writers are changing cortex {cortex} at once; try again")
