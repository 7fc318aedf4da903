import asyncio
import os
import signal
import subprocess
from contextlib import contextmanager

import pytest

from aura.log import layout
from tests.harness import kills
from tests.harness.installation import installed
from tests.harness.phrases import refused


async def test_each_service_postgresql_and_a_clusters_leader_are_killed_under_load(tmp_path):
    found = await kills.run(tmp_path, kills=8, seed=1, nodes=3)
    assert len(found["kills"]) == 8 and found["ticks"] and found["effects"]


@contextmanager
def small_disk(folder):
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=32m", "small", folder]).returncode:
        pytest.skip("a disk that can be filled takes the right to mount one")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk):
    with pytest.raises(OSError, match="No space"):
        (disk / "filler").write_bytes(bytes(32 * 2**20))


async def restart(owner, *names):
    old = owner.pids()
    for name in names:
        os.kill(old[name], signal.SIGTERM)
    await kills.until(
        lambda: (
            owner.revive() or all(owner.is_ready(each) and owner.pids()[each] != old[each] for each in names)
        )
    )


async def test_sigterm_and_a_full_disk_lose_nothing(tmp_path):
    services = ["ingest", "projector", "gateway"]
    with small_disk(tmp_path / "nats") as disk, installed(tmp_path, services, nodes=1) as stack:
        cortex = stack.cortex(daily_ticks=0)
        async with kills.Load(stack, [cortex.name]) as load:
            await load.goes_on(10)
            await restart(stack.supervisor, *services)
            await load.goes_on(10)
            fill(disk)
            with refused(503, "NATS JetStream"):
                await asyncio.to_thread(cortex.send, text="Too much. " * 30_000, interpret=False)
            (disk / "filler").unlink()
            await restart(stack.servers, "nats")
            await load.goes_on(10)
        await kills.until(lambda: not cortex.status().backlog["ingest"] and cortex.audit(after="head"))
        assert kills.check(stack, load.acknowledged)["acknowledged"] >= 30


async def test_a_signal_acknowledged_on_a_full_disk_does_not_stay_in_the_queue(tmp_path):
    with (
        small_disk(tmp_path / "nats") as disk,
        installed(tmp_path, ["projector", "gateway"], nodes=1) as stack,
    ):
        cortex = stack.cortex(daily_ticks=0)
        async with stack.core("root") as core:
            queue = await core.broker.beside(layout.QUEUE)
            await queue.publish(f"aura.signals.{cortex.name}", b'{"id": "stranded", "text": "Hello."}')
            consumer = await queue.jetstream.pull_subscribe_bind(layout.INGEST_CONSUMER, layout.SIGNALS)
            (message,) = await consumer.fetch(1)
            fill(disk)
            await message.ack_sync(5)
        (disk / "filler").unlink()
        await restart(stack.servers, "nats")
        if not cortex.status().backlog["ingest"]:
            pytest.skip("this NATS removes it by itself")
        stack.start("ingest")
        await kills.until(lambda: not cortex.status().backlog["ingest"], 30)
        assert [each.id for each in cortex.signals(after="head")] == ["stranded"]
