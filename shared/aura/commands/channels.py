"""Adding, listing, testing and removing channels. They are read from the log, never from the projections."""

import asyncio
from contextlib import suppress

from aura.adapters import apprise_urls
from aura.adapters.secrets import Vault
from aura.api import Channel, Written
from aura.core import Core
from aura.domain.events.base import CHANNELS
from aura.domain.events.notices import ChannelAdded, ChannelSettings
from aura.domain.notices.channels import ChannelRequest, Told
from aura.domain.notices.wording import Message, trial_notice
from aura.errors import Conflict
from aura.log.broker import Overtaken
from aura.log.marks import Mark
from aura.settings import Settings


async def add(core: Core, settings: Settings, cortex: str, request: ChannelRequest, by: str) -> Written:
    await core.charter(cortex)
    vault = Vault(settings.operation_secrets, cortex)
    destination = await asyncio.to_thread(apprise_urls.destination, request.url, vault)
    kept = ChannelSettings(
        url=request.url,
        with_content=request.content,
        gather_seconds=request.gather_seconds,
        **destination._asdict(),
    )
    id, head = core.namer(cortex).id("chn", request.url), await core.reader.head(cortex)
    position = await core.channels.change(cortex, CHANNELS, lambda each: each.add(id, kept, head, by))
    await core.hints.send("channels", cortex)
    return Written(id=id, position=position)


async def remove(core: Core, cortex: str, id: str, by: str) -> Written:
    await core.charter(cortex)
    position = await core.channels.change(cortex, CHANNELS, lambda each: each.remove(id, by))
    return Written(id=id, position=position)


async def live(core: Core, cortex: str) -> dict[str, ChannelAdded]:
    return (await core.channels.load(cortex, CHANNELS)).live


async def told_to(core: Core, cortex: str, channel: ChannelAdded) -> Mark[Told]:
    mark = Mark(core.broker, core.keys, f"aura.marks.channel.{cortex}.{channel.id}", Told())
    await mark.load()
    mark.value = mark.value.under(channel)
    return mark


async def send(settings: Settings, cortex: str, channel: ChannelAdded, message: Message) -> str | None:
    """Why it did not go out, if it did not."""
    vault = Vault(settings.operation_secrets, cortex)
    return await asyncio.to_thread(apprise_urls.send, channel.content.url, vault, message)


async def send_trial(core: Core, settings: Settings, cortex: str, id: str) -> Channel:
    await core.charter(cortex)
    channel = (await core.channels.load(cortex, CHANNELS)).get(id)
    if cause := await send(settings, cortex, channel, trial_notice(cortex, settings.console_url)):
        raise Conflict(f"the test notice did not go out: {cause}")
    mark = await told_to(core, cortex, channel)
    if mark.value.failing:
        mark.value = mark.value.model_copy(update={"failing": None, "failures": 0})
        with suppress(Overtaken):  # a notice has just been tried, and its result stands
            await mark.save()
    return await _described(core, cortex, channel)


async def _described(core: Core, cortex: str, channel: ChannelAdded) -> Channel:
    kept, told = channel.content, (await told_to(core, cortex, channel)).value
    return Channel(
        id=channel.id,
        service=kept.service,
        url=kept.shown_url,
        content=kept.with_content,
        gather_seconds=kept.gather_seconds,
        added_by=channel.by,
        **told.model_dump(include={"sent", "sent_at", "failing"}),
    )


async def described(core: Core, cortex: str) -> list[Channel]:
    await core.charter(cortex)
    return [await _described(core, cortex, each) for each in (await live(core, cortex)).values()]
