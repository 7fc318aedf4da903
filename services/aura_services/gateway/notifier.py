"""Looks for news for each channel, gathers it, and sends it as one notice."""

import time
from typing import NamedTuple

from aura.commands import channels, mailboxes
from aura.domain.events.base import CHANNELS
from aura.domain.events.notices import ChannelAdded
from aura.domain.notices.wording import Kind, News, notice
from aura.store.queries.news import news_since
from aura.store.queries.status import status
from aura.store.queries.topics import cortexes_with
from aura_services.runtime.service import Service, logger

CHANNELS_AT_ONCE = 4
LOOK_SECONDS = 5
STATUS_SECONDS = 1


class _Pause(NamedTuple):
    kind: Kind
    cause: str


class Notifier:
    def __init__(self, service: Service) -> None:
        self._service, self._core, self._settings = service, service.core, service.settings
        self._next_look: dict[str, float] = {}
        self._paused_models: dict[str, str | None] = {}
        self._next_status = 0.0

    async def run(self) -> None:
        await self._service.share_out("notice", "channels", self._find, self._look, CHANNELS_AT_ONCE)

    async def _find(self) -> list[str]:
        core, now = self._core, time.monotonic()
        self._next_look = {thing: at for thing, at in self._next_look.items() if at > now}
        cortexes = await cortexes_with(core.db, CHANNELS)
        things = [f"{cortex} {id}" for cortex in cortexes for id in await channels.live(core, cortex)]
        return [each for each in things if each not in self._next_look]

    async def _look(self, thing: str) -> None:
        cortex, id = thing.split()
        if channel := (await channels.live(self._core, cortex)).get(id):
            self._next_look[thing] = time.monotonic() + min(LOOK_SECONDS, channel.content.gather_seconds / 2)
            await self._tell(cortex, channel)

    async def _pauses(self, cortex: str) -> dict[str, _Pause]:
        """By what is paused."""
        if time.monotonic() >= self._next_status:  # one look serves every channel
            cortexes = (await status(self._core.db, self._core.broker)).cortexes
            self._paused_models = {each.name: each.paused for each in cortexes}
            self._next_status = time.monotonic() + STATUS_SECONDS
        found = {
            f"mailbox {each.name}": _Pause("mailbox", f"{each.name}: {each.paused}")
            for each in await mailboxes.described(self._core, cortex)
            if each.paused
        }
        if cause := self._paused_models.get(cortex):
            found["model"] = _Pause("model", cause)
        return found

    async def _tell(self, cortex: str, channel: ChannelAdded) -> None:
        mark, known = await channels.told_to(self._core, cortex, channel), await self._core.latest(cortex)
        told, now, wanted = mark.value, known.valid_at, channel.content
        is_due, pauses = told.is_due(wanted.gather_seconds, now), await self._pauses(cortex)
        news = await news_since(known, told.position, told.at, detailed=is_due and wanted.with_content)
        for name in sorted(pauses.keys() - told.pauses):
            kind, cause = pauses[name]
            total, details = news.get(kind, News(0))
            news[kind] = News(total + 1, [*details, cause])
        mark.value = told.saw(bool(news), known.position, pauses, now)
        if news and is_due:
            message = notice(cortex, news, wanted.with_content, self._settings.console_url)
            if failure := await channels.send(self._settings, cortex, channel, message):
                logger.error("a notice did not go out", cortex=cortex, channel=channel.id)
                mark.value = mark.value.failed(failure, self._core.now())
            else:
                mark.value = told.delivered(known.position, pauses, now)
        if mark.value != told:
            await mark.save()
