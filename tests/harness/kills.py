"""Kills services and servers under load, in a seeded order, then checks that nothing was lost or doubled."""

import asyncio
import json
import os
import random
import signal
import time
from collections import Counter
from contextlib import suppress
from itertools import count

import nats

from aura import AsyncCortex, CortexError
from aura.log import layout
from aura.log.broker import patiently
from aura.settings import SERVICES
from tests.harness.installation import installed
from tests.harness.peers import Receiver, ScriptedModel, serving

LEADER = "the log's leader"
PAUSE_SECONDS = 0.1


class Load:
    """Producers over HTTP and NATS, which send a signal again until it is acknowledged."""

    def __init__(self, stack, cortexes):
        self.stack, self.cortexes = stack, cortexes
        self.acknowledged, self._numbers, self._stopping = set(), count(), False

    async def __aenter__(self):
        async def quietly(_):
            pass

        self._nats = await nats.connect(
            self.stack.client_nats_url.split(","),
            max_reconnect_attempts=-1,
            reconnect_time_wait=0.2,
            error_cb=quietly,
        )
        self._tasks = [
            asyncio.create_task(self._produce(name, over_http))
            for name in self.cortexes
            for over_http in (True, False)
        ]
        return self

    async def __aexit__(self, *_):
        self._stopping = True
        await asyncio.wait_for(asyncio.gather(*self._tasks), 120)
        await self._nats.close()

    async def _produce(self, name, over_http):
        async with AsyncCortex(name, url=self.stack.url, token=self.stack.root.admin_token) as cortex:
            while not self._stopping:
                number = next(self._numbers)
                claim = {"subject": f"Deal {number % 50}", "predicate": "rent", "value": number}
                body = {"id": str(number), "origin": f"o{number % 2}", "claims": [claim]}
                if number % 25 == 0:
                    body |= {"text": f"Note {number}.", "interpret": True}
                while (name, str(number)) not in self.acknowledged:
                    with suppress(CortexError, nats.errors.Error, TimeoutError):
                        if over_http:
                            await cortex.send(**body)
                        else:
                            await self._nats.jetstream().publish(
                                f"aura.signals.{name}", json.dumps(body).encode(), 2
                            )
                        self.acknowledged.add((name, str(number)))
                    await asyncio.sleep(PAUSE_SECONDS)

    async def goes_on(self, more=4):
        wanted = len(self.acknowledged) + more
        await until(lambda: len(self.acknowledged) >= wanted)


async def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not await asyncio.to_thread(condition):
        assert time.monotonic() < deadline, "the condition never came true"
        await asyncio.sleep(0.2)


def settled(stack, cortex):
    stack.supervisor.revive()
    with suppress(CortexError):
        status = cortex.status()
        return not (status.lag or any(status.backlog[kind] for kind in ("ingest", "waiting", "actions")))


def check(stack, acknowledged):
    """Raises if a promise is broken."""
    stored = stack.sql(
        """SELECT cortex, name, (SELECT count(*) FROM aura.claims WHERE signal = s.id)
           FROM aura.signals s WHERE action IS NULL"""
    )
    assert not acknowledged - {(cortex, name) for cortex, name, _ in stored}, (
        "an acknowledged signal was lost"
    )
    assert len(stored) == len(acknowledged) and {claims for *_, claims in stored} == {1}, (
        "one was applied twice"
    )
    ticks = stack.sql("SELECT view FROM aura.ticks")
    read = Counter(each["id"] for (view,) in ticks for each in view["deliveries"])
    assert set(read.values()) <= {1}, "a signal was read by two ticks"
    assert "The projections equal a replay" in stack.cli("verify").stdout
    return {"acknowledged": len(acknowledged), "ticks": len(ticks)}


def _whole(stack, name):
    """Revives what is dead, and says whether this one is back."""
    stack.servers.revive()
    stack.supervisor.revive()
    return (stack.supervisor if name in SERVICES else stack.servers).is_ready(name)


async def _leader(stack):
    """Once all three nodes are current, so that the cluster loses one at a time."""
    async with stack.core("root") as core:
        while True:
            accounts = [
                await core.broker.beside(each) for each in (layout.INSIDE, layout.QUEUE, layout.OUTSIDE)
            ]
            clusters = [
                each.cluster for own in accounts for each in await patiently(own.jetstream.streams_info)
            ]
            if all(each.leader and all(peer.current for peer in each.replicas) for each in clusters):
                return (await core.broker.ask(f"STREAM.INFO.{layout.LOG}"))["cluster"]["leader"]
            await asyncio.sleep(0.3)


async def run(folder, kills, seed, nodes, gently=0.0):
    """`gently` is the share of stops, beyond the kills, that come by SIGTERM."""
    chance, done, receiver, model = random.Random(seed), Counter(), Receiver(), ScriptedModel()
    victims = [*SERVICES, "postgres", LEADER if nodes > 1 else "nats"]
    with (
        serving(model.answer) as model_url,
        serving(receiver.answer) as receiver_url,
        installed(folder, nodes=nodes, AURA_MODEL="scripted", AURA_MODEL_URL=f"{model_url}/v1") as stack,
    ):
        stack.start("tick-runner", "second")
        cortexes = [stack.cortex() for _ in range(2)]
        for cortex in cortexes:
            cortex.declare_operation("note", adapter="webhook", url=receiver_url)
            cortex.set_policy("permit (principal, action, resource);")
        plan = [each for _ in range(0, kills, len(victims)) for each in chance.sample(victims, len(victims))]
        plan = [(each, signal.SIGKILL) for each in plan[:kills]]
        plan += [
            (each, signal.SIGTERM) for each in victims if each != "postgres" and chance.random() < gently
        ]
        async with Load(stack, [each.name for each in cortexes]) as load:
            for victim, how in plan:
                await load.goes_on()
                with suppress(CortexError):
                    await asyncio.to_thread(cortexes[0].propose, "note", {"n": done.total()}, "load")
                await asyncio.sleep(chance.random() * 0.3)
                name = await _leader(stack) if victim == LEADER else victim
                owner = stack.supervisor if name in SERVICES else stack.servers
                os.kill(pid := owner.pids()[name], how)
                done[victim if how == signal.SIGKILL else "by SIGTERM"] += 1
                await until(lambda: _whole(stack, name) and owner.pids().get(name) != pid)  # noqa: B023
        await until(lambda: settled(stack, cortexes[0]), 240)
        assert set(Counter(key for key, _ in receiver.requests).values()) <= {1}, "an effect was doubled"
        notes = stack.sql("SELECT id FROM aura.signals WHERE action IS NULL AND text <> ''")
        read = stack.sql("SELECT jsonb_array_elements(view -> 'deliveries') ->> 'id' FROM aura.ticks")
        assert set(notes) <= set(read), "a text was never read"
        return {"kills": dict(done), **check(stack, load.acknowledged), "effects": len(receiver.requests)}
