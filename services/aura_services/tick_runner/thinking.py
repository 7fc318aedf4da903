"""One tick: view, model, checks, commit."""

from contextlib import suppress

from aura.commands import ticks
from aura.core import Core
from aura.domain.access import MODEL
from aura.domain.errors import Conflict
from aura.domain.events import Event
from aura.domain.events.base import MIND, Reason
from aura.domain.events.mind import SignalParked, TickAttempted, TickFailed, Usage
from aura.model.endpoint import BadReply, Endpoint, Outage
from aura.model.offer import Offer
from aura.model.prompt import tick_messages
from aura.model.reply import Reading
from aura.recall import view as views
from aura.recall.candidates import pending
from aura.settings import Settings
from aura_services.runtime import logger

MOST_ATTEMPTS = 5
SHRINK = 0.6


async def tick(core: Core, settings: Settings, endpoint: Endpoint, cortex: str) -> bool:
    """False if there was nothing to do. Raises Outage once that is recorded."""
    known = await core.latest(cortex)
    small = settings.model_profile == "small"
    waiting = await pending(known, 1 if small else views.MOST_DELIVERIES)
    if not waiting:
        return False

    async def note(event: Event, seen: int | None = None) -> None:
        await core.minds.change(cortex, MIND, lambda mind: mind.note(event), seen)

    attempts = waiting[0].attempts
    if attempts >= MOST_ATTEMPTS:
        logger.warning("parked", cortex=cortex, input=waiting[0].id)
        await note(SignalParked(id=waiting[0].id), known.position)
        return True
    # After a failure each input goes alone, so that only the one at fault is parked, and in a smaller view.
    waiting = waiting[:1] if attempts else waiting
    budget = max(views.SMALLEST_BUDGET, int(settings.view_tokens * SHRINK ** max(0, attempts - 1)))
    try:
        view = await views.build(known, budget, short_ids=True, waiting=waiting)
    except Exception:
        await note(TickAttempted(inputs=(waiting[0].id,)), known.position)
        raise
    inputs = tuple(delivery.id for delivery in view.record.deliveries)
    await note(TickAttempted(inputs=inputs), known.position)
    offer, usage = Offer(view, await core.charter(cortex), small), Usage()
    try:
        completion = await endpoint.complete(tick_messages(offer), offer.schema())
        usage = completion.usage
        proposals = Reading(offer, completion).proposals()
    except (Outage, BadReply) as failure:
        blame = "endpoint" if isinstance(failure, Outage) else "input"
        logger.warning("tick failed", cortex=cortex, blame=blame)
        why = Reason(reason=str(failure))
        await note(
            TickFailed.model_validate(
                {
                    "inputs": inputs,
                    "blame": blame,
                    "usage": usage,
                    "content": why,
                    "sources": sorted(view.sources),
                }
            )
        )
        if isinstance(failure, Outage):
            raise
        return True
    with suppress(Conflict):  # an agent's tick came first, and has moved the cursor
        result = await ticks.commit(
            core, cortex, view, ticks.Thought(endpoint.model, MODEL, completion.text, proposals, usage)
        )
        logger.info(
            "ticked",
            cortex=cortex,
            tick=result.id,
            accepted=len(result.accepted),
            refused=len(result.rejected),
        )
    return True
