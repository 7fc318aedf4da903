"""One cortex's turn at the model. A backlog is read by several ticks side by side, and news goes first."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from aura.core import Core
from aura.domain.mind.backlog import IMPORTANT, NEW, backlog_share
from aura.domain.mind.budgets import over_budget
from aura.llm.endpoint import Endpoint
from aura.log.hints import woken
from aura.settings import Settings
from aura.store.knowledge import Knowledge
from aura.store.queries import backlog, inbox
from aura.store.queries.backlog import Queued
from aura.view.builder import MOST_DELIVERIES
from aura_services.runtime.service import POLL_SECONDS
from aura_services.tick_runner.tick import Siblings, Tick

MAX_NEWS_TICKS = 3  # beside those that read the backlog
MAX_TICKS_IN_A_TURN = 10_000
CROWDED_TURN_SECONDS = 30


@dataclass
class Load:
    """Of one tick-runner, over all of its cortexes."""

    ticks: int = 0
    crowded: bool = False  # more cortexes wait than it serves at once


class _Running(NamedTuple):
    taken: frozenset[str]  # its inputs, and their threads
    news_rank: tuple[int, int] | None


class Turn:
    def __init__(self, core: Core, settings: Settings, endpoint: Endpoint, cortex: str, load: Load) -> None:
        self._core, self._settings, self._endpoint = core, settings, endpoint
        self._cortex, self._load = cortex, load
        self._max_width = min(settings.reading_concurrency, settings.model_concurrency)
        self._width = 1  # grows with each success, so that an endpoint in trouble gets one call, not many
        self._siblings = Siblings()
        self._running: dict[asyncio.Task[bool], _Running] = {}
        self._alarm = asyncio.Event()
        self._begun = 0
        self._in_backlog = False
        self._failure: BaseException | None = None

    async def take(self, stopping: Callable[[], bool]) -> bool:
        """False if there was nothing to do. After a failure the running ticks end, and then it is raised."""
        began = time.monotonic()

        def goes_on() -> bool:
            overdue = self._load.crowded and time.monotonic() - began > CROWDED_TURN_SECONDS
            return not (self._failure or stopping() or overdue or self._begun >= MAX_TICKS_IN_A_TURN)

        with self._core.hints.listening("inbox", self._wake):
            try:
                while True:
                    self._reap()
                    if self._begun and not self._running and not (self._in_backlog and self._max_width > 1):
                        break
                    if goes_on() and await self._begin_one():
                        continue
                    if not self._running:
                        break
                    await woken(self._alarm, POLL_SECONDS)
            finally:
                self._load.ticks -= len(self._running)
                for task in self._running:
                    task.cancel()
        if self._failure:
            raise self._failure
        return self._begun > 0

    def _wake(self, cortex: str) -> None:
        if cortex == self._cortex:
            self._alarm.set()

    def _reap(self) -> None:
        for task in [each for each in self._running if each.done()]:
            del self._running[task]
            self._load.ticks -= 1
            if error := task.exception():
                self._failure = self._failure or error
            elif task.result():
                self._width = min(self._width + 1, self._max_width)

    async def _begin_one(self) -> bool:
        if self._running and self._max_width == 1:
            return False
        try:
            # A tick that ends from here on still counts as running, so its inputs are not taken again.
            known = await self._core.latest(self._cortex)
            queue, is_news = await self._next(known)
            if not queue:
                return False
            tick = Tick(self._core, self._settings, self._endpoint, known, self._siblings)
            view = await tick.begin([each.pending for each in queue], alone=not self._running)
        except Exception as error:
            self._failure = error
            return False
        self._begun += 1
        if view:
            threads = [each.thread for each in queue if each.thread and each.id in tick.inputs]
            task = asyncio.create_task(tick.finish(view))
            task.add_done_callback(lambda _: self._alarm.set())
            self._running[task] = _Running(
                frozenset([*tick.inputs, *threads]), queue[0].rank if is_news else None
            )
            self._load.ticks += 1
        return True

    async def _next(self, known: Knowledge) -> tuple[list[Queued], bool]:
        """The inputs that the next tick may take, and whether they go ahead of their turn."""
        running, settings = list(self._running.values()), self._settings
        today = (await inbox.daily_use(known.db, [self._cortex]))[self._cortex]
        expected_tokens = len(running) * today.tokens // max(today.ticks, 1)
        today = today._replace(ticks=today.ticks + len(running), tokens=today.tokens + expected_tokens)
        if over_budget(today):
            return [], False
        taken = frozenset[str]().union(*(each.taken for each in running))
        most = 1 if settings.model_profile == "small" else MOST_DELIVERIES
        self._in_backlog = await backlog.has_backlog(known)
        ranks = [each.news_rank for each in running if each.news_rank]
        if len(ranks) < MAX_NEWS_TICKS:
            news = await backlog.news(known, taken, NEW if self._in_backlog else IMPORTANT, most)
            if news and all(news[0].rank > each for each in ranks):
                return news, True
        if not self._in_backlog:
            return ([] if running else await backlog.oldest(known, taken, most)), False
        # A quarter of the calls is left for other cortexes' first ticks, and for news.
        spare = self._load.ticks < settings.model_concurrency - settings.model_concurrency // 4
        in_order = len(running) - len(ranks)
        if in_order >= self._width or (in_order and not spare) or over_budget(backlog_share(today)):
            return [], False
        return await backlog.oldest(known, taken, most), False
