"""Moves a cortex to another installation.

Each step is an event in one of the two logs, so a new run goes on where a killed one stopped. The source
closes the cortex before the target opens it, and destroys nothing until the target has it whole.
"""

import asyncio
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import NamedTuple

from aura.core import Core
from aura.domain.events.base import CHARTER, SEALS, TRUST
from aura.domain.events.charter import CortexConfigured
from aura.domain.events.moves import (
    MoveArrived,
    MoveBegun,
    MoveCancelled,
    MoveCopying,
    MoveLeft,
    MoveStep,
    NamingKey,
)
from aura.domain.names import INSTALLATION, fresh_id, plain
from aura.domain.stays import Stay
from aura.errors import Conflict, Invalid, Unavailable
from aura.log.chain import Chain
from aura.log.envelope import framed
from aura.log.layout import LOG, MARKS, partition_of, published_mark, subject_of
from aura.log.signing import Signer
from aura.settings import Settings
from aura.store.queries import actions, commits, journal
from aura.store.replays import Replay
from aura.store.schema import is_current
from aura_services.admin import cortex_copy
from aura_services.admin.installation import read_root
from aura_services.runtime.fault_points import fault_point

EFFECTS_SECONDS = 10  # for those that are running to end; the target marks the rest `unknown`
PUBLISHING_SECONDS = 120
PROJECTING_SECONDS = 3600
POLL_SECONDS = 0.1


class _Side(NamedTuple):
    core: Core
    root: Signer
    cortex: str

    @property
    def stay(self) -> Stay:
        return self.core.reader.trust.stays.now(self.cortex)

    async def record(self, step: MoveStep) -> None:
        await self.core.writer.append(INSTALLATION, TRUST, [step])
        fault_point("after_move_step")

    async def announce(self) -> None:
        """Every request loads the charter, so an empty commit there has each service look at the move."""
        subject = subject_of(self.cortex, CHARTER)
        await self.core.broker.publish(
            subject, framed(self.root, subject, secrets.token_hex(12), None, b"[]")
        )

    async def projected(self) -> None:
        if last := await self.core.broker.last(LOG, subject_of(self.cortex)):
            await self.core.progress.wait_for_sequence(self.cortex, last.position, PROJECTING_SECONDS)

    async def rebuild(self) -> None:
        """A replay passes over a stay that has ended."""
        async with Replay.open(self.core.conninfo, self.core.broker, self.core.reader) as replay:
            await replay.rebuild()


async def _within(seconds: float, condition: Callable[[], Awaitable[bool]]) -> bool:
    deadline = asyncio.get_running_loop().time() + seconds
    while not await condition():
        if asyncio.get_running_loop().time() > deadline:
            return False
        await asyncio.sleep(POLL_SECONDS)
    return True


class Move:
    def __init__(self, source: _Side, target: _Side) -> None:
        self._source, self._target, self._cortex = source, target, source.cortex

    @classmethod
    @asynccontextmanager
    async def between(cls, source: Settings, target: Settings, cortex: str) -> AsyncIterator["Move"]:
        async with AsyncExitStack() as stack:
            sides = list[_Side]()
            for each in (source, target):
                assert each.nats_url and each.postgres_url and each.secrets
                root = read_root(each.secrets)
                if sides and sides[0].core.root_key == root.root_public_key:
                    raise Invalid("--to names this installation, or one that was restored from its backup")
                core = await stack.enter_async_context(
                    Core.open(each.nats_url, each.postgres_url, root, each.tls_ca)
                )
                if not await stack.enter_async_context(core.locks.trying(f"move {plain(cortex)}")):
                    raise Conflict(f"another `aura move` of {cortex} is running")
                await core.require_fit()
                if not await is_current(core.db):
                    raise Unavailable("an installation's projections are still being upgraded; wait for that")
                sides.append(_Side(core, Signer(root.signing_key), cortex))
            yield cls(*sides)

    def _begun(self, side: _Side) -> MoveBegun | None:
        """The move between these two that has closed the cortex on one side."""
        move, leaving = side.stay.move, side is self._source
        peer = (self._target if leaving else self._source).core.root_key
        return move if move and (move.peer, move.leaving) == (peer, leaving) else None

    def _has_arrived(self, move: MoveBegun) -> bool:
        return move.id in self._target.core.reader.trust.stays.arrivals

    async def finish(self) -> int:
        """Returns the last position that the source gave out."""
        source, target = self._source, self._target
        move = self._begun(source) or await self._begin()
        if not self._has_arrived(move):
            if source.stay.ended:
                raise Conflict(
                    f"{self._cortex} has left, and the other installation has lost it; restore a backup"
                )
            if not (expected := self._begun(target)) or expected.id != move.id:
                raise Conflict(f"the other installation no longer expects {self._cortex}; add --cancel")
            await self._copy(move)
        if not source.stay.ended:
            await self._check_copy(move)
        if target.stay.is_open:
            await cortex_copy.hand_over_signals(source.core, target.core, self._cortex)
        if not source.stay.ended:
            await self._published()
            await source.record(MoveLeft(id=move.id, cortex=self._cortex))
        await source.announce()
        await cortex_copy.destroy_content(source.core, self._cortex)
        fault_point("after_keys_destroyed")
        await source.rebuild()
        return source.stay.closed_at + source.stay.shift

    async def _begin(self) -> MoveBegun:
        source, target, cortex = self._source, self._target, self._cortex
        await source.core.reader.trust.require_open(cortex)
        await source.core.charter(cortex)
        if not (expected := self._begun(target)):
            await self._require_room()
            expected = MoveBegun(id=fresh_id("mov"), cortex=cortex, peer=source.core.root_key, leaving=False)
            await target.record(expected)
        await target.announce()
        try:
            await self._require_room()  # again, now that nothing more can be written there
        except Conflict:
            await target.record(MoveCancelled(id=expected.id, cortex=cortex))
            raise

        async def at_rest() -> bool:
            return not await actions.in_states(await source.core.latest(cortex), ["started"])

        await _within(EFFECTS_SECONDS, at_rest)
        move = MoveBegun(id=expected.id, cortex=cortex, peer=target.core.root_key, leaving=True)
        await source.record(move)
        return move

    async def _require_room(self) -> None:
        """Every installation has a `default`, so a cortex with nothing but settings gives way."""
        target, stay = self._target, self._target.stay
        if stay.move and not self._begun(target) and not stay.ended:
            raise Conflict(
                f"the other installation has a move of {self._cortex} unfinished; finish that first"
            )
        if stay.ended:
            return
        async for genuine, commit in cortex_copy.history(target.core, self._cortex, Chain()):
            if commit.topic != SEALS and any(each.name != CortexConfigured.name for each in genuine.events):
                raise Conflict(
                    f"the other installation has a cortex {self._cortex} of its own, which is in use"
                )

    async def _copy(self, move: MoveBegun) -> None:
        source, target, cortex = self._source, self._target, self._cortex
        await source.announce()
        if not (target.stay.copying and target.stay.copying.id == move.id):
            await source.projected()  # so that the keys of all that was erased are gone
            source.core.keys.forget()
            await cortex_copy.copy_keys_and_objects(source.core, target.core, cortex)
            fault_point("after_keys_copied")
            await target.record(self._copying(move))
        await target.projected()
        if await commits.any_before(target.core.db, cortex, target.stay.since):
            await target.rebuild()
        position, sequence = await cortex_copy.copy_commits(source.core, target.core, cortex, target.root)
        await target.projected()
        await cortex_copy.copy_marks(source.core, target.core, cortex)
        await target.record(MoveArrived(id=move.id, cortex=cortex, position=position, sequence=sequence))

    def _copying(self, move: MoveBegun) -> MoveCopying:
        core, stay = self._source.core, self._source.stay
        signers = core.reader.trust.signers()
        for key, events in stay.copying.signers.items() if stay.copying else ():
            signers.setdefault(key, set()).update(events)
        return MoveCopying(
            id=move.id,
            cortex=self._cortex,
            position=stay.closed_at + stay.shift,
            roots=tuple(sorted({core.root_key, *core.reader.trust.stays.roots(self._cortex)})),
            signers={key: tuple(sorted(events)) for key, events in signers.items()},
            content=NamingKey(key=core.namer(self._cortex).key.hex()),
        )

    async def _check_copy(self, move: MoveBegun) -> None:
        source, target = self._source, self._target
        copying, arrived = target.stay.copying, target.stay.arrived
        if arrived and copying and copying.id == move.id and not target.stay.ended:  # else it has moved on
            link = await commits.link_at(source.core.db, self._cortex, arrived.position)
            await cortex_copy.require_whole(target.core, self._cortex, arrived.position, link)

    async def _published(self) -> None:
        """The target publishes nothing that came along, so the source must have."""
        core, partition = self._source.core, partition_of(self._cortex)
        end = (await journal.ends(core.db))[partition]

        async def done() -> bool:
            mark = await core.broker.last(MARKS, published_mark(partition))
            return bool(mark and mark.data.isdigit() and int(mark.data) >= end)

        if not await _within(PUBLISHING_SECONDS, done):
            raise Unavailable("the audit stream here is behind; check the projector, and run this again")

    async def cancel(self) -> None:
        source, target, cortex = self._source, self._target, self._cortex
        leaving, expected = self._begun(source), self._begun(target)
        if not (leaving or expected):
            raise Conflict(f"no move of {cortex} to that installation is under way")
        if leaving and (self._has_arrived(leaving) or source.stay.ended):
            raise Conflict(f"{cortex} has arrived already; finish the move, and then move it back")
        if expected:
            await target.record(MoveCancelled(id=expected.id, cortex=cortex))
        if leaving:
            await cortex_copy.destroy_content(target.core, cortex, of=source.core)
            if target.stay.ended:
                await target.rebuild()
            await source.record(MoveCancelled(id=leaving.id, cortex=cortex))
