"""What needs an admin: work that does not move, and whatever is paused or failing."""

from aura.api import Status
from aura.commands import channels, mailboxes
from aura.domain.events.base import CHANNELS, MAILBOXES
from aura.store.queries import stalls
from aura.store.queries.topics import cortexes_with
from aura_services.runtime.service import Service


async def stalled(service: Service) -> list[str]:
    db, broker, seconds = service.core.db, service.core.broker, service.settings.stall_seconds
    return await service.troubles(
        lambda: stalls.of_the_fold(db, broker, seconds),
        lambda: stalls.of_ingest(broker, seconds),
        lambda: stalls.of_the_authorizer(db, seconds),
    )


async def troubles(service: Service, status: Status) -> list[str]:
    core, found = service.core, await stalled(service)
    await core.reader.trust.read_all()
    stays = core.reader.trust.stays
    found += [stays.now(cortex).refusal(cortex).detail for cortex in stays.moving()]
    for each in status.cortexes:
        if each.paused:
            found.append(f"cortex {each.name}: the model is paused: {each.paused}")
        if each.effects_paused:
            found.append(f"cortex {each.name}: its effects are paused until `aura resume`")
        if each.parked:
            found.append(f"cortex {each.name}: {each.parked} parked; see `aura signals --status parked`")
    for cortex in await cortexes_with(core.db, MAILBOXES):
        found += [
            f"cortex {cortex}: the mailbox {mailbox.name} is paused: {mailbox.paused}"
            for mailbox in await mailboxes.described(core, cortex)
            if mailbox.paused
        ]
    for cortex in await cortexes_with(core.db, CHANNELS):
        found += [
            f"cortex {cortex}: notices do not reach {channel.id}; see `aura notify list`"
            for channel in await channels.described(core, cortex)
            if channel.failing
        ]
    return found
