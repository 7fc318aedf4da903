"""Each short way for writes, reads and replays gives what the long way gives."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import nats
import pytest

from aura.log.layout import LOG, SIGNALS, partition_of, subject_of
from aura.store import projection, replay_workers, replays
from tests.harness.phrases import eventually, state

LONG_WAY = {"limit": 1}  # any query takes a request through the web framework


@pytest.fixture(scope="module")
def stack(small_stack):
    return small_stack


def claim(subject, value, **more):
    return {"origin": "crm", "claims": [{"subject": subject, "predicate": "p", "value": value, **more}]}


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b"\xff",
        b'{"txet": "a"}',
        b'{"id": "taken", "text": "another"}',
        b'{"id": "taken", "text": "first", "interpret": false}',
        b'[{"text": "a"}, {"origin": "aura:cortex", "text": "b"}]',
        b"[]",
    ],
)
def test_a_small_request_is_answered_as_any_other(stack, cortex, http, body):
    cortex.send(id="taken", text="first", interpret=False)
    reader = {"Authorization": f"Bearer {cortex.create_token('reader').token}"}
    for headers in ({}, reader, {"Authorization": "Bearer aura_unknown"}):
        short, long = (
            http.post("/signals", content=body, headers=headers, params=each) for each in ({}, LONG_WAY)
        )
        assert (short.status_code, short.json()) == (long.status_code, long.json())
        assert short.headers["content-type"] == long.headers["content-type"]


@pytest.mark.parametrize(
    ("asked", "status"),
    [
        ({}, 200),
        ({"subject": "Nobody"}, 200),
        ({"subject": ""}, 422),
        ({"subject": "A\0"}, 422),
        ({"valid_at": "never"}, 422),
        ({"known_at": "2020-01-01"}, 200),
        ({"knownat": "2020-01-01"}, 422),
    ],
)
def test_a_plain_belief_is_answered_as_any_other(cortex, http, asked, status):
    cortex.send(claims=[{"subject": "Ёж", "predicate": "rent", "value": "5.50 EUR", "valid_from": "2026"}])
    asked = {"subject": "Ёж", "predicate": "rent", "valid_at": "2026-05-01", "after": "head"} | asked
    producer = {"Authorization": f"Bearer {cortex.create_token('producer').token}"}
    assert http.get("/belief", params=asked).status_code == status
    for headers in ({}, {"Accept-Language": "ru"}, producer, {"Authorization": "Bearer aura_unknown"}):
        short, long = (
            http.get("/belief", headers=headers, params=asked | each) for each in ({}, {"mode": "stated"})
        )
        assert (short.status_code, short.json() | {"position": 0}) == (
            long.status_code,
            long.json() | {"position": 0},
        )


def test_signals_that_go_in_together_are_each_judged_alone(cortex, http):
    bodies = [{"id": "twice", **claim("A", 1)}] * 8 + [{"id": "rivals", **claim("B", n)} for n in range(8)]
    bodies += [claim("C", n, valid_from="never") for n in range(8)] + [claim(f"D{n}", n) for n in range(8)]
    with ThreadPoolExecutor(len(bodies)) as pool:
        replies = list(pool.map(lambda body: http.post("/signals", json=body), bodies))
    assert sorted(each.json()["duplicate"] for each in replies[:8]) == [False] + [True] * 7
    assert len({each.json()["position"] for each in replies[:8]}) == 1
    assert sorted(each.status_code for each in replies[8:16]) == [200] + [409] * 7
    assert [each.status_code for each in replies[16:]] == [422] * 8 + [200] * 8
    assert len(list(cortex.signals(after="head"))) == 10


@pytest.mark.parametrize(
    ("cardinality", "kind", "value"),
    [("one", "money", "1,850 EUR"), ("each", "number", 7), ("many", "date", "2026-03"), (None, None, "Ёж")],
)
def test_a_new_entity_gets_the_same_row_of_the_register_as_a_known_one(
    stack, cortex, cardinality, kind, value
):
    if cardinality:
        cortex.declare_predicate("p", cardinality, type=kind)
    state(cortex, "crm", "Known", "other", 1)
    cortex.belief("Known", "other")
    for subject in ("Known", "New"):
        cortex.send(**claim(subject, value, valid_from="2026-01-01", valid_to="2027-01-01"))
    cortex.belief("New", "p")
    known, new = stack.sql(
        """SELECT name, to_jsonb(c) - '{entity, claims, key, name}'::text[], nullif(key, claims[1])
           FROM aura.cells c WHERE cortex = %s AND valid_from = '2026-01-01Z' ORDER BY name""",
        [cortex.name],
    )
    assert (known[0], new[0]) == ("Known", "New") and known[1:] == new[1:]


async def test_a_run_is_removed_from_the_queue_and_a_signal_that_still_waits_is_not(stack, cortex):
    client, cited = await nats.connect(stack.client_nats_url), state(cortex, "crm", "A", "p", 0)

    async def send(*signals):
        subject, stream = f"aura.signals.{cortex.name}", client.jetstream()
        await asyncio.gather(*(stream.publish(subject, json.dumps(each).encode()) for each in signals))

    async with stack.core("root") as core:
        queue = await core.broker.holding(SIGNALS)
        with stack.without("projector"):
            state(cortex, "crm", "B", "p", 0)  # so that a signal that cites a claim has to wait
            with stack.without("ingest"):
                await send(*(claim(f"E{n}", n) for n in range(40)))
                await send(claim("A", 1, supersedes=[cited]))
                await send(*(claim(f"L{n}", n) for n in range(40)))
            async with asyncio.timeout(60):
                while (await queue.jetstream.stream_info(SIGNALS)).state.messages > 1:  # noqa: ASYNC110
                    await asyncio.sleep(0.1)
            assert b"supersedes" in (await queue.next(SIGNALS, "aura.signals.>")).data
    await client.close()
    eventually(lambda: len(list(cortex.signals())) == 83)


async def test_reading_ahead_misses_and_repeats_no_commit(stack, cortex):
    other, wanted = stack.cortex(), [cortex.position]
    for number in range(80):
        wanted.append(cortex.send(**claim("A", number)).position)
        for _ in range({30: 1, 31: 2, 50: 40}.get(number, 0)):
            other.send(**claim("B", number))
    async with stack.core("projector") as core:
        read = [each async for each in core.broker.scan(LOG, subject_of(cortex.name))]
    assert [each.position for each in read if not each.subject.endswith("seals")] == wanted


@pytest.mark.parametrize("broken", [False, True])
async def test_a_replay_in_several_processes_equals_the_live_tables(stack, monkeypatch, broken):
    cortexes = {partition_of(each.name): each for each in (stack.cortex() for _ in range(4))}
    for cortex in cortexes.values():
        for number in range(12):
            cortex.send(**claim(f"A{number % 5}", number))
        cortex.belief("A1", "p")
    workers, fold_part = [], replays.Replay._fold_part

    def worker(reach, waiting):
        read_only = reach.conninfo.replace("-c jit=off", "-c default_transaction_read_only=on")
        workers.append(
            replay_workers.Worker(reach._replace(conninfo=read_only) if broken else reach, waiting)
        )
        return workers[-1]

    async def after_the_worker(self, part):
        await asyncio.to_thread(eventually, lambda: workers[0].part or workers[0].commits)
        await fold_part(self, part)

    monkeypatch.setattr(projection, "RUN_COMMITS", 5)
    monkeypatch.setattr(replays, "processes", lambda: 2)
    monkeypatch.setattr(replays, "Worker", worker)
    monkeypatch.setattr(replays.Replay, "_fold_part", after_the_worker)
    async with (
        stack.core("projector") as core,
        replays.Replay.open(core.conninfo, core.broker, core.reader) as replay,
    ):
        assert await replay.differences() == []
    assert bool(workers[0].commits) != broken
