"""Loads a state machine from its own subject, and saves its decisions under that subject's guard."""

import json
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, NamedTuple, TypeVar

from aura.domain.aggregate import LogAggregate
from aura.errors import Unavailable
from aura.log.broker import Broker, Overtaken, Stored
from aura.log.envelope import NoCommit
from aura.log.layout import LOG, MARKS, subject_of
from aura.log.reader import Reader
from aura.log.rounds import Rounds
from aura.log.writer import Guard, Writer

MAX_RACES = 100
CACHED_MACHINES = 4096
SNAPSHOT_EVERY_EVENTS = 200

M = TypeVar("M", bound=LogAggregate)


class _Loaded(NamedTuple, Generic[M]):
    machine: M
    guard: Guard
    snapshot_version: int = 0
    stay_since: int = 0


class Repository(Generic[M]):
    """`snapshot` names the fields, all plain JSON and free of content, that restore a long-lived machine."""

    def __init__(
        self,
        kind: type[M],
        broker: Broker,
        reader: Reader,
        writer: Writer,
        snapshot: tuple[str, ...] | None = None,
    ) -> None:
        self._kind = kind
        self._broker = broker
        self._reader = reader
        self._writer = writer
        self._snapshot = snapshot
        self._cache: OrderedDict[str, _Loaded[M]] = OrderedDict()
        self._loads = Rounds[tuple[str, str], None, _Loaded[M]](lambda place, _: self._read(*place))

    async def load(self, cortex: str, topic: str) -> M:
        """The machine as of the log's head. It is shared, so only `change` may record on it."""
        return (await self._load(cortex, topic)).machine

    async def as_of(self, cortex: str, topic: str, position: int) -> M:
        machine, follows = self._kind(), 0
        async for stored in self._broker.scan(LOG, subject_of(cortex, topic)):
            later, at = await self._after(machine, follows, stored)
            if at > position:
                break
            machine, follows = later, at
        return machine

    async def _after(self, machine: M, follows: int, stored: Stored) -> tuple[M, int]:
        with suppress(NoCommit):
            commit = await self._reader.open(stored)
            if commit.continues(follows) and not commit.stay.ended:
                machine, follows = machine.copy(), commit.position
                for entry in commit.entries:
                    machine.record(entry.event)
                machine.decided()
        return machine, follows

    async def change(
        self, cortex: str, topic: str, command: Callable[[M], object], seen: int | None = None
    ) -> int:
        """Run a command on the latest state, again if another writer wins, and return the position.

        A command decided from the projections gives their position as `seen`, and is not run again:
        it raises Overtaken if the machine has changed since.
        """
        for _ in range(MAX_RACES):
            loaded = await self._load(cortex, topic)
            if seen is not None and loaded.guard.follows > seen:
                raise Overtaken(topic)
            machine = loaded.machine.copy()
            command(machine)
            events = machine.decided()
            if not events:
                return loaded.guard.follows
            with suppress(Overtaken):
                return await self._writer.append(cortex, topic, events, loaded.guard)
        raise Unavailable(f"too many writers are changing {topic} of {cortex} at once; try again")

    async def _load(self, cortex: str, topic: str) -> _Loaded[M]:
        return await self._loads.join((cortex, topic), None)

    async def _read(self, cortex: str, topic: str) -> _Loaded[M]:
        subject = subject_of(cortex, topic)
        known = self._cache.get(subject) or await self._restore(cortex, topic)
        machine, (follows, tail), snapshot_version, stay_since = known
        async for stored in self._broker.scan(LOG, subject, tail):
            tail = stored.position
            machine, follows = await self._after(machine, follows, stored)
        if stay_since != self._reader.trust.stays.now(cortex).since:  # it has moved in, over what was known
            self._cache.pop(subject, None)
            return await self._read(cortex, topic)
        if self._snapshot is not None and machine.version - snapshot_version >= SNAPSHOT_EVERY_EVENTS:
            state = {field: getattr(machine, field) for field in self._snapshot}
            body = json.dumps({"guard": [follows, tail], "state": state}).encode()
            mark = f"aura.marks.snapshot.{cortex}.{topic}"
            await self._broker.publish(mark, self._reader.keys.tagged(mark, body))
            snapshot_version = machine.version
        loaded = self._cache[subject] = _Loaded(machine, Guard(follows, tail), snapshot_version, stay_since)
        self._cache.move_to_end(subject)
        if len(self._cache) > CACHED_MACHINES:
            self._cache.popitem(last=False)
        return loaded

    async def _restore(self, cortex: str, topic: str) -> _Loaded[M]:
        machine, since = self._kind(), self._reader.trust.stays.now(cortex).since
        subject = f"aura.marks.snapshot.{cortex}.{topic}"
        if self._snapshot is not None and (stored := await self._broker.last(MARKS, subject)):
            # A snapshot is disposable: one that is forged, or does not fit this code, is passed over.
            with suppress(ValueError, KeyError, TypeError):
                snapshot = json.loads(self._reader.keys.untagged(stored) or b"")
                guard = Guard(*snapshot["guard"])
                if guard.tail > since:
                    vars(machine).update({field: snapshot["state"][field] for field in self._snapshot})
                    return _Loaded(machine, guard, stay_since=since)
        return _Loaded(machine, Guard(), stay_since=since)
