"""Copies what a closed cortex has in JetStream to another installation. Each part is safe to repeat."""

from collections.abc import AsyncIterator
from contextlib import suppress

from aura.commands.intake import Intake
from aura.core import Core
from aura.domain.events.files import FileStored
from aura.errors import Conflict
from aura.log.broker import Stored
from aura.log.chain import Chain
from aura.log.envelope import NoCommit, framed_copy
from aura.log.layout import LOG, MARKS, SIGNALS, subject_of
from aura.log.objects import get_object, put_object
from aura.log.reader import Genuine, LogCommit
from aura.log.signing import Signer
from aura_services.ingest.consumer import QueuedSignal, take_in
from aura_services.runtime.fault_points import fault_point

KEYS_AT_ONCE = 50_000
SIGNALS_AT_ONCE = 200


async def _messages(core: Core, cortex: str) -> AsyncIterator[tuple[Stored, Genuine]]:
    """Of its latest stay."""
    async for stored in core.broker.scan(LOG, subject_of(cortex), core.reader.trust.stays.now(cortex).since):
        with suppress(NoCommit):
            yield stored, await core.reader.check(stored)


async def history(core: Core, cortex: str, chain: Chain) -> AsyncIterator[tuple[Genuine, LogCommit]]:
    """The commits that count, each once it has been added to the chain."""
    async for stored, genuine in _messages(core, cortex):
        try:
            chain.extend(commit := await core.reader.open(stored))
        except NoCommit:
            continue
        yield genuine, commit


def objects_of(genuine: Genuine) -> list[str]:
    parts = [part for each in genuine.events if each.name == FileStored.name for part in each.data["parts"]]
    return [genuine.commit.object, *parts] if genuine.commit.object else parts


async def copy_keys_and_objects(source: Core, target: Core, cortex: str) -> None:
    """A block holds other cortexes' keys too. Those stay behind."""
    keys = dict[str, bytes]()
    async for genuine, _ in history(source, cortex, Chain()):
        for wire in genuine.events:
            if wire.key and (key := await source.keys.find(wire.key)):
                keys[wire.key] = key
        for name in objects_of(genuine):
            await put_object(target.broker, await get_object(source.broker, name))
        if len(keys) >= KEYS_AT_ONCE:
            await target.keys.put(keys)
            keys.clear()
    await target.keys.put(keys)


async def copy_commits(source: Core, target: Core, cortex: str, root: Signer) -> tuple[int, int]:
    """Returns the last one's position, and the sequence of its copy."""
    position = sequence = 0
    since, tails = target.reader.trust.stays.now(cortex).since, dict[str, int]()
    async for stored in target.broker.scan(LOG, subject_of(cortex)):
        tails[stored.subject] = stored.position
        if stored.position > since:
            with suppress(NoCommit):
                position, sequence = (await target.reader.check(stored)).original.position, stored.position
    async for (_, _, original, *_), _ in history(source, cortex, Chain()):
        if original.position > position:
            # Guarded, so that a write of a killed run that lands late is not made a second time.
            copy, subject = framed_copy(root, original), original.subject
            sequence = tails[subject] = await target.broker.publish(
                subject, copy, after=tails.get(subject, 0)
            )
            position = original.position
            await target.hints.send("logged", cortex)
            fault_point("after_commit_copied")
    return position, sequence


async def copy_marks(source: Core, target: Core, cortex: str) -> None:
    """How far its mailboxes have been read, and its channels told."""
    for kind in ("mailbox", "channel"):
        async for stored in source.broker.scan(MARKS, f"aura.marks.{kind}.{cortex}.*"):
            if body := source.keys.untagged(stored):
                await target.broker.publish(stored.subject, target.keys.tagged(stored.subject, body))


async def require_whole(core: Core, cortex: str, position: int, link: str | None) -> None:
    """Reads the copy as a replay would: with every key that no erasure explains, and every object."""
    chain = Chain()
    async for genuine, commit in history(core, cortex, chain):
        for name in objects_of(genuine):
            await get_object(core.broker, name)
        if (commit.position, chain.hash) == (position, link):
            return
    raise Conflict(f"the copy of {cortex} differs from its history here, so nothing here was destroyed")


async def hand_over_signals(source: Core, target: Core, cortex: str) -> None:
    """Those that wait for ingest. Each keeps its name, so one that is taken twice counts once."""
    queue, intake = await source.broker.holding(SIGNALS), Intake(target)
    subjects = (f"aura.signals.{cortex}", f"aura.signals.{cortex}.>")
    end = await queue.end_of(SIGNALS)
    while True:
        waiting = list[Stored]()
        for subject in subjects:
            after = 0
            for _ in range(SIGNALS_AT_ONCE):
                if not (stored := await queue.next(SIGNALS, subject, after)) or stored.position > end:
                    break
                waiting.append(stored)
                after = stored.position
        if not (waiting := sorted(waiting)[:SIGNALS_AT_ONCE]):
            return
        await take_in(target, intake, cortex, [QueuedSignal(each) for each in waiting])
        fault_point("after_signals_taken")
        for stored in waiting:
            await queue.delete(SIGNALS, stored.position)


async def destroy_content(core: Core, cortex: str, of: Core | None = None) -> None:
    """The keys that the cortex's commits name in this installation or, with `of`, in that one."""
    doomed = list[str]()
    async for _, genuine in _messages(of or core, cortex):
        doomed += [wire.key for wire in genuine.events if wire.key]
        if len(doomed) >= KEYS_AT_ONCE:
            await core.keys.destroy(doomed)
            doomed.clear()
    await core.keys.destroy(doomed)
    async for stored in core.broker.scan(MARKS, f"aura.marks.*.{cortex}.*"):
        await core.broker.delete(MARKS, stored.position)
