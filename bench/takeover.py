"""The longest that any work waits when one of a service's two replicas is killed.

python -m bench.takeover
"""

import asyncio
import json
import os
import signal
import tempfile
import time
from collections.abc import Awaitable, Callable
from itertools import count
from pathlib import Path
from typing import Any

import nats

from tests.harness.installation import Installation, installed
from tests.harness.kills import until
from tests.harness.peers import Receiver, ScriptedModel, serving

REPLICATED = ("ingest", "projector", "tick-runner", "authorizer", "action-adapters")
SLOW_SECONDS = 0.5  # the model and the receiver, so that a kill finds work in hand
KILLS = 4


def slowly(answer: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *request: time.sleep(SLOW_SECONDS) or answer(*request)


async def measure(stack: Installation, receiver_url: str) -> None:
    cortex, numbers = stack.cortex(daily_ticks=100_000), count()
    cortex.declare_operation("note", adapter="webhook", url=receiver_url, idempotent=True)
    cortex.set_policy("permit (principal, action, resource);")
    client = await nats.connect(stack.client_nats_url)

    async def found(sql: str, name: str) -> None:
        await until(lambda: stack.sql(sql, [name]))

    async def read() -> None:
        name = str(next(numbers))
        body = json.dumps({"id": name, "text": f"Note {name}."}).encode()
        await client.jetstream().publish(f"aura.signals.{cortex.name}", body)
        await found(
            "SELECT 1 FROM aura.inbox JOIN aura.signals USING (id) WHERE name = %s AND done > 0", name
        )

    async def act() -> None:
        action = await asyncio.to_thread(cortex.propose, "note", {"n": next(numbers)}, "a probe")
        await found("SELECT 1 FROM aura.actions WHERE id = %s AND state = 'succeeded'", action.id)

    async def timed(probe: Callable[[], Awaitable[None]]) -> float:
        began = time.perf_counter()
        await probe()
        return time.perf_counter() - began

    async def longest(victim: str | None) -> float:
        probes = []
        for step in range(6):
            probes += [asyncio.create_task(timed(each)) for each in (read, act)]
            await asyncio.sleep(0.2)
            if step == 1 and victim:  # frozen first, so that it dies with deliveries in hand
                os.kill(stack.supervisor.pids()[victim], signal.SIGSTOP)
            if step == 4 and victim:
                await asyncio.to_thread(stack.kill, victim)
        return max(await asyncio.gather(*probes))

    print(f"no kill: {max([await longest(None) for _ in range(KILLS)]):.1f} s", flush=True)
    for service in REPLICATED:
        stack.start(service, f"{service}-2")
        waits = []
        for name in (service, f"{service}-2") * (KILLS // 2):
            waits.append(await longest(name))
            await asyncio.to_thread(stack.start, service, name)
        stack.kill(f"{service}-2")
        print(f"{service}: {max(waits):.1f} s", flush=True)
    await client.close()


with (
    tempfile.TemporaryDirectory(prefix="aura-bench-") as folder,
    serving(slowly(ScriptedModel().answer)) as model_url,
    serving(slowly(Receiver().answer)) as receiver_url,
    installed(Path(folder), AURA_MODEL="scripted", AURA_MODEL_URL=f"{model_url}/v1") as running,
):
    asyncio.run(measure(running, receiver_url))
