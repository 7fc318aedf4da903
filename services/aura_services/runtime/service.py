"""What every service shares: logging, retry, shutdown and health."""

import asyncio
import signal
import sys
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from contextlib import suppress
from typing import Any, TypeVar

import structlog

from aura import tracing
from aura.core import Core
from aura.deadlines import within
from aura.domain.stays import Gone, Moving
from aura.errors import AuraError, Unavailable
from aura.log.broker import Overtaken
from aura.log.hints import Kind, woken
from aura.settings import Secrets, Settings
from aura.store.errors import DatabaseDown
from aura_services.encoders.supply import aids_for
from aura_services.runtime.collector import tune_collector
from aura_services.runtime.health import READY

FIRST_PAUSE_SECONDS = 0.1
LONGEST_PAUSE_SECONDS = 3.0
POLL_SECONDS = 1.0
DRAIN_SECONDS = 5.0
HEALTH_SECONDS = 4.0

T = TypeVar("T")

logger = structlog.get_logger()


def report(what: str, error: Exception, **context: object) -> None:
    expected = isinstance(error, AuraError | DatabaseDown | TimeoutError)
    logger.error(
        what, error=f"{type(error).__name__}: {error}", exc_info=False if expected else error, **context
    )


async def through_outages(step: Callable[[], Awaitable[T]]) -> T:
    """Waits for NATS, PostgreSQL or the projector to come back, for as long as it takes."""
    pause = FIRST_PAUSE_SECONDS
    while True:
        try:
            return await step()
        except Unavailable as outage:
            report("waiting out an outage", outage)
            await asyncio.sleep(pause)
            pause = min(2 * pause, LONGEST_PAUSE_SECONDS)


class Service:
    def __init__(self, core: Core, settings: Settings) -> None:
        self.core = core
        self.settings = settings
        self.stopping = asyncio.Event()
        self._failing: set[str] = set()
        self.listening: Callable[[], bool] = lambda: True
        self.stalls: list[Callable[[], Awaitable[list[str]]]] = []  # each names work that does not move

    @property
    def ready(self) -> bool:
        return self.core.broker.client.is_connected and self.listening()

    async def troubles(self, *more: Callable[[], Awaitable[list[str]]]) -> list[str]:
        """None of them names a cortex, so they need no token."""
        if not self.ready:
            return ["it is starting, or has lost NATS"]
        found = [f"{name} is failing; see the log" for name in sorted(self._failing)]

        async def stalled() -> list[str]:
            return [each for stalls in (*self.stalls, *more) for each in await stalls()]

        try:
            found += await within(HEALTH_SECONDS, stalled())
        except (AuraError, TimeoutError):
            found.append("NATS JetStream or PostgreSQL is not answering")
        return found

    async def repeat(
        self,
        name: str,
        step: Callable[[], Awaitable[object]],
        alarm: asyncio.Event | None = None,
        every_seconds: float = POLL_SECONDS,
    ) -> None:
        """Run a step until shutdown: again at once while it returns a true value, else when woken or due."""
        pause, alarm = FIRST_PAUSE_SECONDS, alarm or asyncio.Event()
        waker = asyncio.create_task(self.stopping.wait())
        waker.add_done_callback(lambda _: alarm.set())
        try:
            while not self.stopping.is_set():
                try:
                    busy = await step()
                except Exception as error:
                    report(f"{name} failed", error)
                    self._failing.add(name)
                    await asyncio.sleep(pause)
                    pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
                    continue
                self._failing.discard(name)
                pause = FIRST_PAUSE_SECONDS
                if not busy:
                    await woken(alarm, every_seconds)
        finally:
            waker.cancel()

    async def share_out(
        self,
        name: str,
        hint: Kind,
        find: Callable[[], Coroutine[Any, Any, Iterable[str]]],
        work: Callable[[str], Awaitable[object]],
        at_once: int,
    ) -> None:
        """Work on each thing that `find` names, under its lock, so that one slow thing holds up no other.

        A thing's first word is its cortex, and no cortex gets all the places. Work that returns a true
        value has changed something, and `find` is asked again at once.
        """
        alarm, running = asyncio.Event(), dict[str, asyncio.Task[None]]()
        last_turn: dict[str, float] = {}

        async def one(thing: str) -> None:
            try:
                await self.core.reader.trust.require_open(thing.split()[0])
                async with self.core.locks.trying(f"{name} {thing}") as mine:
                    if mine and await work(thing):
                        alarm.set()
            except Overtaken:
                alarm.set()
            except (Moving, Gone):
                await asyncio.sleep(POLL_SECONDS)
            except Exception as error:
                report(f"{name} failed", error, on=thing)
                await asyncio.sleep(POLL_SECONDS)
            finally:
                del running[thing]
                if 0 in last_turn.values():  # something has been waiting for this place
                    alarm.set()

        async def step() -> None:
            found = await within(self.settings.read_seconds, find())
            places = {thing: place for place, thing in enumerate(found)}
            turns = {thing: last_turn.get(thing, 0.0) for thing in places}
            last_turn.clear()
            last_turn.update(turns)
            taken = Counter(thing.split()[0] for thing in running)
            queue = []
            for thing in sorted(turns.keys() - running.keys(), key=lambda each: (turns[each], places[each])):
                taken[cortex := thing.split()[0]] += 1
                if taken[cortex] <= at_once - at_once // 4:
                    queue.append((taken[cortex], thing))
            for _, thing in sorted(queue, key=lambda each: each[0]):
                if len(running) < at_once:
                    last_turn[thing] = asyncio.get_running_loop().time()
                    running[thing] = asyncio.create_task(one(thing))

        await self.core.hints.subscribe(hint)
        with self.core.hints.listening(hint, lambda _: alarm.set()):
            await self.repeat(name, step, alarm)
        if running:
            await asyncio.wait(running.values())


async def _answer_health(service: Service, port: int) -> asyncio.Server:
    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, TimeoutError, ValueError):
            asked = await asyncio.wait_for(reader.read(4096), 1)
            troubles = [] if READY.encode() in asked and service.ready else await service.troubles()
            status = "503 Service Unavailable" if troubles else "200 OK"
            writer.write(
                f"HTTP/1.1 {status}\r\nConnection: close\r\n\r\n{'; '.join(troubles) or 'ok'}".encode()
            )
            await writer.drain()
        writer.close()

    return await asyncio.start_server(answer, "127.0.0.1", port)


def configure_logging(name: str) -> None:
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.format_exc_info,
            structlog.processors.JSONRenderer(ensure_ascii=False),
        ],
        logger_factory=structlog.PrintLoggerFactory(sys.stderr),
    )
    structlog.contextvars.bind_contextvars(service=name)


async def serve(name: str, main: Callable[[Service], Coroutine[Any, Any, None]], settings: Settings) -> None:
    assert settings.nats_url and settings.postgres_url and settings.secrets
    tune_collector()
    tracing.start(name)
    async with Core.open(
        settings.nats_url, settings.postgres_url, Secrets.read(settings.secrets), settings.tls_ca
    ) as core:
        await core.require_fit()
        core.aids = aids_for(settings)
        service = Service(core, settings)
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, service.stopping.set)
        work, stop = asyncio.create_task(main(service)), asyncio.create_task(service.stopping.wait())
        health = await _answer_health(service, settings.health_port) if settings.health_port else None
        logger.info("started")
        await asyncio.wait([work, stop], return_when=asyncio.FIRST_COMPLETED)
        if health:
            health.close()
        # Whatever is cut short here is in the log as unfinished, and a replica takes it up.
        with suppress(TimeoutError):
            await asyncio.wait_for(work, DRAIN_SECONDS)
        logger.info("stopped")
