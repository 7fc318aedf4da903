"""Writes and rebuilds, each beside the bare servers' limit in the same run, with fsync on.

python bench/speed.py bulk --claims 1000000    # and the rebuild
python bench/speed.py rebuild --claims 40000    # of lists and of single signals
python bench/speed.py single
python bench/speed.py idle
"""

import argparse
import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from itertools import chain, count
from typing import Any

import nats
import psutil
import psycopg
import uvloop
from stacks import fresh_stack, superuser_url

from aura import Cortex
from aura.log.layout import partition_of
from aura.store.schema import TABLES
from aura_services.admin.installation import read_root, secrets_file
from aura_services.embedded.stack import Stack

PREDICATES = ("rent", "fee", "area", "term")
MONTHS = 5
PRODUCERS = 64
SINGLES = 3200
ROUNDS = 5
IDLE_SECONDS = 40


def lists(deals: range) -> Iterator[list[dict[str, Any]]]:
    for month in range(1, MONTHS + 1):
        day = f"2026-{month:02}-01"
        for first in range(0, len(deals), 250):
            yield (
                [
                    {
                        "origin": "crm",
                        "occurred_at": day,
                        "claims": [
                            {
                                "subject": f"Deal {deal}",
                                "predicate": each,
                                "value": deal * month,
                                "valid_from": day,
                            }
                            for each in PREDICATES
                        ],
                    }
                    for deal in deals[first : first + 250]
                ]
            )


def load(cortex: Cortex, deals: range) -> float:
    """Seconds until the last claim can be read."""
    began = time.perf_counter()
    for signals in lists(deals):
        cortex.send_many(signals)
    assert cortex.belief(f"Deal {deals[-1]}", "term").values[0].value == str(deals[-1] * MONTHS)
    return time.perf_counter() - began


def bare_copy(stack: Stack) -> float:
    """Seconds to COPY every row of the projections, in binary, into new tables with the same indexes."""
    with psycopg.connect(superuser_url(stack), autocommit=True) as db:
        db.execute(f"CREATE SCHEMA bare; SET search_path = bare, public; {TABLES}")
        seconds = 0.0
        for (table,) in db.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'bare'").fetchall():
            with tempfile.TemporaryFile() as file:
                with db.cursor().copy(f"COPY aura.{table} TO STDOUT BINARY") as copy:
                    file.writelines(copy)
                file.seek(0)
                began = time.perf_counter()
                with db.cursor().copy(f"COPY bare.{table} FROM STDIN BINARY") as copy:
                    while data := file.read(2**20):
                        copy.write(data)
                seconds += time.perf_counter() - began
        db.execute("DROP SCHEMA bare CASCADE")
    return seconds


def rebuild(stack: Stack) -> tuple[float, int]:
    """Seconds, and the command's peak memory in MiB."""
    began, peak = time.perf_counter(), 0
    env = {"AURA_HOME": str(stack.home.path)}
    with subprocess.Popen([sys.executable, "-m", "aura_services", "rebuild"], env=os.environ | env) as run:
        while run.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, psutil.Process(run.pid).memory_info().rss)
            time.sleep(0.2)
    assert run.returncode == 0
    return time.perf_counter() - began, peak >> 20


def bulk(stack: Stack, claims: int) -> None:
    deals, loaded = range(claims // MONTHS // len(PREDICATES)), 0.0
    with Cortex() as cortex:
        for predicate in PREDICATES:
            cortex.declare_predicate(predicate, "one", type="number")
        for size, part in ((claims // 10, deals[: len(deals) // 10]), (claims, deals[len(deals) // 10 :])):
            loaded += load(cortex, part)
            copied, (rebuilt, peak) = bare_copy(stack), rebuild(stack)
            print(
                f"{size:,} claims: {size / loaded:,.0f}/s, bare COPY {size / copied:,.0f}/s: "
                f"{copied / loaded:.0%}; "
                f"rebuild {size / rebuilt:,.0f}/s: {loaded / rebuilt:.2f}x the load, in {peak} MiB",
                flush=True,
            )
    with psycopg.connect(superuser_url(stack)) as db:
        ((tables,),) = db.execute(
            """SELECT sum(pg_total_relation_size(oid)) FROM pg_class
               WHERE relnamespace = 'aura'::regnamespace AND relkind = 'r'"""
        )
    log = sum(each.stat().st_size for each in (stack.home.path / "nats").rglob("*") if each.is_file())
    print(f"bytes a claim: {log / claims:,.0f} in JetStream, {tables / claims:,.0f} in PostgreSQL")


def rebuild_rate(claims: int, shape: str, cortexes: int) -> float:
    """Claims a second, less the time that the command takes on an empty log."""

    async def send_singly(stack: Stack, name: str, deals: range) -> None:
        ask = await http(stack, name)
        for signal in chain.from_iterable(lists(deals)):
            split = [signal | {"claims": [each]} for each in signal["claims"]]
            for each in split if shape == "claims" else [signal]:
                await ask("POST", "/signals", json.dumps(each).encode())

    async def send_all(stack: Stack) -> None:
        await asyncio.gather(*(send_singly(stack, name, deals) for name in names))

    deals = range(claims // MONTHS // len(PREDICATES) // cortexes)
    names = list({partition_of(f"c{n}"): f"c{n}" for n in range(100)}.values())[:cortexes]
    with fresh_stack(model="none", embedder="none") as stack:
        empty = min(rebuild(stack)[0] for _ in range(2))
        for name in names:
            with Cortex(name) as cortex:
                cortex.configure()
                for predicate in PREDICATES:
                    cortex.declare_predicate(predicate, "one", type="number")
                if shape == "lists":
                    load(cortex, deals)
        if shape != "lists":
            uvloop.run(send_all(stack))
        with Cortex() as cortex:
            while (status := cortex.status()).lag or status.backlog["outbound"]:
                time.sleep(1)
        return claims / (statistics.median(rebuild(stack)[0] for _ in range(3)) - empty)


def rebuilds(claims: int) -> None:
    """The same claims each time. A signal that is sent alone, and waited for, is a commit of its own."""
    bulk_rate = rebuild_rate(claims, "lists", 1)
    print(f"lists of 1,000 claims, one cortex: {bulk_rate:,.0f} claims/s", flush=True)
    for shape, words in (
        ("signals", "single signals of four claims"),
        ("claims", "single signals of one claim"),
    ):
        for cortexes in (1, 4):
            rate = rebuild_rate(claims, shape, cortexes)
            print(f"{words}, cortexes {cortexes}: {rate:,.0f}/s: {rate / bulk_rate:.0%}", flush=True)


async def http(stack: Stack, cortex: str = "default") -> Callable[..., Awaitable[Any]]:
    """One kept connection. A full client would spend more of the two cores than the gateway does."""
    reader, writer = await asyncio.open_connection("127.0.0.1", stack.state.ports["gateway"])
    token = stack.state.tokens["admin"]

    async def ask(method: str, path: str, body: bytes = b"") -> Any:
        head = f"Host: bench\r\nAuthorization: Bearer {token}\r\nContent-Length: {len(body)}"
        writer.write(f"{method} /v1/cortexes/{cortex}{path} HTTP/1.1\r\n{head}\r\n\r\n".encode() + body)
        reply = await reader.readuntil(b"\r\n\r\n")
        data = await reader.readexactly(int(reply.split(b"content-length: ")[1].split()[0]))
        assert b" 200 " in reply[:14], data
        return json.loads(data)

    return ask


async def single(stack: Stack) -> None:
    root, numbers = read_root(secrets_file(stack.home.secrets, "root")), count()
    client = await nats.connect(stack.state.services["nats_url"], user="root", password=root.nats_password)
    producer = await nats.connect(stack.state.client["AURA_NATS_URL"])
    db = await psycopg.AsyncConnection.connect(superuser_url(stack), autocommit=True)
    jetstream, asks, folded = (
        client.jetstream(timeout=60),
        [await http(stack) for _ in range(PRODUCERS)],
        asyncio.Event(),
    )

    outside = producer.jetstream(timeout=60)

    async def on_fold(_: object) -> None:
        folded.set()

    def signal() -> bytes:
        number = next(numbers)
        return json.dumps(
            {"origin": "crm", "claims": [{"subject": f"D{number}", "predicate": "p", "value": number}]}
        ).encode()

    async def claims() -> int:
        sql = "SELECT claims FROM aura.shelves WHERE cortex = 'default'"
        return ((await (await db.execute(sql)).fetchone()) or [0])[0]

    async def queryable(wanted: int) -> None:
        while True:
            await folded.wait()
            folded.clear()
            if await claims() >= wanted:
                return

    await client.subscribe("aura.hint.folded", cb=on_fold)
    await jetstream.add_stream(name="BARE", subjects=["bare"])
    await db.execute("CREATE TABLE public.bare (body bytea)")
    ways: dict[str, Callable[[int], Awaitable[object]]] = {
        "bare": lambda _: jetstream.publish("bare", signal()),
        "commit": lambda _: db.execute("INSERT INTO public.bare VALUES (%s)", [signal()]),
        "HTTP": lambda producer: asks[producer]("POST", "/signals", signal()),
        "NATS": lambda _: outside.publish("aura.signals.default", signal()),
    }

    async def timed(way: str, producers: int, each: int) -> float:
        async def produce(producer: int) -> None:
            for _ in range(each):
                await ways[way](producer)

        wanted, began = await claims() + producers * each, time.perf_counter()
        await asyncio.gather(*map(produce, range(producers)))
        if way in ("HTTP", "NATS"):
            await queryable(wanted)
        return time.perf_counter() - began

    seconds: dict[str, list[float]] = {way: [] for way in ways}
    for _ in range(300):
        for way, taken in seconds.items():
            taken.append(await timed(way, 1, 1))
            await asyncio.sleep(0.02)
    p50 = {way: statistics.median(taken) * 1000 for way, taken in seconds.items()}
    print(f"p50: a synced publish {p50['bare']:.2f} ms, a commit {p50['commit']:.2f} ms")
    rounds: dict[str, list[float]] = {"bare": [], "HTTP": [], "NATS": []}
    for _ in range(ROUNDS):
        for way, taken in rounds.items():
            taken.append(await timed(way, PRODUCERS, SINGLES // PRODUCERS))
            await asyncio.sleep(1)  # for the outbound streams, which would slow the next way
    rates = {way: SINGLES / statistics.median(taken) for way, taken in rounds.items()}
    print(f"{PRODUCERS} producers: bare JetStream {rates['bare']:,.0f}/s")
    for way in ("HTTP", "NATS"):
        print(
            f"over {way}: p50 {p50[way]:.1f} ms: {p50[way] / (p50['bare'] + p50['commit']):.1f}x; "
            f"{rates[way]:,.0f}/s: {rates[way] / rates['bare']:.0%}"
        )
    await client.close()
    await producer.close()


def idle(stack: Stack) -> None:
    def measured(cortexes: range) -> tuple[float, float]:
        for number in cortexes:
            with Cortex(f"c{number}") as cortex:
                cortex.configure()
                cortex.send(text="Hello.", claims=[{"subject": "A", "predicate": "p", "value": number}])
                assert cortex.belief("A", "p").status == "held"
        time.sleep(IDLE_SECONDS)  # for the seals, the outbound streams and PostgreSQL's own upkeep
        processes = psutil.Process().children(recursive=True)
        before = [sum(each.cpu_times()[:4]) for each in processes]
        time.sleep(IDLE_SECONDS)
        alive = [(each, then) for each, then in zip(processes, before, strict=True) if each.is_running()]
        cpu = sum(sum(each.cpu_times()[:4]) - then for each, then in alive) / IDLE_SECONDS
        return sum(each.memory_full_info().pss for each, _ in alive) / 2**20, cpu

    (memory, cpu), (more_memory, more_cpu) = measured(range(1)), measured(range(1, 1000))
    print(
        f"memory {memory:.0f} MiB with one cortex, {more_memory:.0f} with 1,000: {more_memory / memory:.2f}x"
    )
    print(f"idle CPU {cpu:.1%} of a core with one, {more_cpu:.1%} with 1,000: {more_cpu / cpu:.2f}x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["bulk", "rebuild", "single", "idle"])
    parser.add_argument("--claims", type=int, help="default: 1,000,000 for bulk, 40,000 for rebuild")
    options = parser.parse_args()
    if options.measure == "rebuild":
        sys.exit(rebuilds(options.claims or 40_000))
    with fresh_stack(
        model="none", embedder="none", **({"seal_seconds": "15"} if options.measure == "idle" else {})
    ) as running:
        if options.measure == "bulk":
            bulk(running, options.claims or 1_000_000)
        elif options.measure == "single":
            uvloop.run(single(running))
        else:
            idle(running)
