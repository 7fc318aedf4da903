"""One tick: view, model, checks, commit."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile

from aura import tracing
from aura.commands import ticks
from aura.core import Core
from aura.domain.events import Event
from aura.domain.events.base import MIND, Reason
from aura.domain.events.mind import SignalParked, TickAttempted, TickFailed
from aura.domain.mind.budgets import over_budget
from aura.errors import Conflict, Unavailable
from aura.llm.calls import BadReply, Outage
from aura.llm.conversation import Conversation
from aura.llm.documents.tick import read_document, view_of
from aura.llm.endpoint import Endpoint
from aura.llm.thinking import Thinking
from aura.settings import Settings
from aura.store.queries import documents, inbox
from aura.store.queries.items import pending
from aura.store.queries.signals import traces_of
from aura.view.builder import MIN_DELIVERY_TOKENS, MOST_DELIVERIES, build
from aura.view.view import RenderedView
from aura_services.runtime.service import logger

MOST_ATTEMPTS = 5
SHRINK = 0.6


async def tick(core: Core, settings: Settings, endpoint: Endpoint, cortex: str) -> bool:
    """False if there was nothing to do. Raises Outage once that is recorded."""
    known = await core.latest(cortex)
    small = settings.model_profile == "small"
    waiting = await pending(known, 1 if small else MOST_DELIVERIES)
    if not waiting or over_budget((await inbox.daily_use(core.db, [cortex]))[cortex]):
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
    budget = max(MIN_DELIVERY_TOKENS, int(settings.view_tokens * SHRINK ** max(0, attempts - 1)))
    unframed = await documents.unframed(known, [each.id for each in waiting if not each.cursor])
    document = await documents.stored_text(known, waiting[0].id) if waiting[0].id in unframed else None
    waiting = list(takewhile(lambda each: each.id not in unframed, waiting))

    async def viewed(asked: Sequence[str] = ()) -> RenderedView:
        return await build(known, budget, short_ids=True, waiting=waiting, asked=asked)

    try:
        view = view_of(known, document, small) if document else await viewed()
    except Exception as error:
        if not isinstance(
            error, Unavailable
        ):  # an input that no view can be made of is parked in the end too
            await note(TickAttempted(inputs=(waiting[0].id,)), known.position)
        raise
    inputs = tuple(delivery.id for delivery in view.record.deliveries)
    await note(TickAttempted(inputs=inputs), known.position)
    with tracing.span("tick", await traces_of(known, inputs), cortex=cortex, model=settings.model):
        conversation, charter = Conversation(endpoint), await core.charter(cortex)
        thinking = Thinking(conversation, charter, small, view)
        try:
            if document:
                thought = await read_document(
                    conversation, known, charter, document, small, brief=attempts > 1
                )
            else:
                thought = await thinking.thought(known, viewed)
        except (Outage, BadReply) as failure:
            outage, why = isinstance(failure, Outage), Reason(reason=str(failure))
            logger.warning("tick failed", cortex=cortex, outage=outage)
            sources = tuple(sorted(thinking.view.sources))
            await note(
                TickFailed(
                    inputs=inputs,
                    blame="endpoint" if outage else "input",
                    usage=conversation.usage,
                    content=why,
                    sources=sources,
                )
            )
            if outage:
                raise
            return True
        with suppress(Conflict):  # an agent's tick came first, and has moved the cursor
            result = await ticks.commit(core, cortex, thinking.view, thought)
            logger.info("ticked", cortex=cortex, tick=result.id, refused=len(result.rejected))
    return True
