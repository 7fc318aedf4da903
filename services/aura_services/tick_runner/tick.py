"""One tick: view, model, checks, commit."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile

from aura import tracing
from aura.commands import ticks
from aura.core import Core
from aura.domain.events import Event
from aura.domain.events.base import MIND, Reason
from aura.domain.events.mind import SignalParked, TickAttempted, TickFailed
from aura.errors import Conflict, Unavailable
from aura.llm.calls import BadReply, Outage
from aura.llm.conversation import Conversation
from aura.llm.documents.tick import read_document, view_of
from aura.llm.endpoint import Endpoint
from aura.llm.thinking import Thinking
from aura.settings import Settings
from aura.store.knowledge import Knowledge
from aura.store.queries import documents
from aura.store.queries.documents import StoredText
from aura.store.queries.items import Pending
from aura.store.queries.signals import traces_of
from aura.view.builder import MIN_DELIVERY_TOKENS, build
from aura.view.view import RenderedView
from aura_services.runtime.service import logger

MOST_ATTEMPTS = 5
SHRINK = 0.6


@dataclass
class Siblings:
    """What the ticks of one cortex share while their calls run side by side."""

    committing: asyncio.Lock = field(default_factory=asyncio.Lock)
    acting: asyncio.Lock = field(default_factory=asyncio.Lock)
    committed: set[str] = field(default_factory=set)
    last_action: int = 0  # the position of the latest of them that proposed one


class Tick:
    def __init__(
        self, core: Core, settings: Settings, endpoint: Endpoint, known: Knowledge, siblings: Siblings
    ) -> None:
        self._core, self._settings, self._endpoint = core, settings, endpoint
        self._known, self._siblings = known, siblings
        self._small = settings.model_profile == "small"
        self._waiting: Sequence[Pending] = ()
        self._document: StoredText | None = None
        self._attempts = 0
        self.inputs: tuple[str, ...] = ()

    async def begin(self, waiting: Sequence[Pending], alone: bool) -> RenderedView | None:
        """Takes as many of the inputs as fit a view, and records the attempt. None if the first is parked."""
        known, first = self._known, waiting[0]
        seen = known.position if alone else None  # siblings move the mind on at any moment
        self._attempts = first.attempts
        if first.attempts >= MOST_ATTEMPTS:
            logger.warning("parked", cortex=known.cortex, input=first.id)
            await self._note(SignalParked(id=first.id), seen)
            return None
        # After a failure each input goes alone, so that only the one at fault is parked.
        waiting = [first] if first.attempts else list(takewhile(lambda each: not each.attempts, waiting))
        unframed = await documents.unframed(known, [each.id for each in waiting if not each.cursor])
        self._document = await documents.stored_text(known, first.id) if first.id in unframed else None
        self._waiting = list(takewhile(lambda each: each.id not in unframed, waiting))
        try:
            view = view_of(known, self._document, self._small) if self._document else await self._viewed()
        except Unavailable:
            raise
        except Exception:  # an input that no view can be made of is parked in the end too
            await self._note(TickAttempted(inputs=(first.id,)), seen)
            raise
        self.inputs = tuple(delivery.id for delivery in view.record.deliveries)
        self._waiting = self._waiting[: len(self.inputs)]  # a later view must not reach a sibling's inputs
        await self._note(TickAttempted(inputs=self.inputs), seen)
        return view

    async def finish(self, view: RenderedView) -> bool:
        """Whether the model's reply could be used. Raises Outage once that is recorded."""
        known, conversation = self._known, Conversation(self._endpoint)
        traces = await traces_of(known, self.inputs)
        with tracing.span("tick", traces, cortex=known.cortex, model=self._settings.model):
            if not (thought := await self._think(conversation, view)):
                return False
            if not _acts(thought[1]):
                await self._commit(*thought)
                return True
            # An action is decided with every earlier one in view, or two ticks might each ask for the same.
            async with self._siblings.acting:
                if self._siblings.last_action > known.position:
                    self._known = await self._core.latest(known.cortex)
                    if not (thought := await self._think(conversation, await self._viewed())):
                        return False
                if position := await self._commit(*thought):
                    self._siblings.last_action = position
        return True

    async def _note(self, event: Event, seen: int | None = None) -> None:
        await self._core.minds.change(self._known.cortex, MIND, lambda mind: mind.note(event), seen)

    async def _viewed(self, asked: Sequence[str] = ()) -> RenderedView:
        budget = int(self._endpoint.view_tokens * SHRINK ** max(0, self._attempts - 1))
        return await build(
            self._known, max(MIN_DELIVERY_TOKENS, budget), short_ids=True, waiting=self._waiting, asked=asked
        )

    async def _think(
        self, conversation: Conversation, view: RenderedView
    ) -> tuple[RenderedView, ticks.Thought] | None:
        known, charter = self._known, await self._core.charter(self._known.cortex)
        thinking = Thinking(conversation, charter, self._small, view)
        try:
            if self._document:
                brief = self._attempts > 1 or self._endpoint.view_tokens < self._settings.view_tokens
                thought = await read_document(
                    conversation, known, charter, self._document, self._small, brief
                )
            else:
                thought = await thinking.thought(known, self._viewed)
        except (Outage, BadReply) as failure:
            outage = isinstance(failure, Outage)
            logger.warning("tick failed", cortex=known.cortex, outage=outage)
            await self._note(
                TickFailed(
                    inputs=self.inputs,
                    blame="endpoint" if outage else "input",
                    usage=conversation.usage,
                    content=Reason(reason=str(failure)),
                    sources=tuple(sorted(thinking.view.sources)),
                )
            )
            if outage:
                raise
            return None
        return thinking.view, thought

    async def _commit(self, view: RenderedView, thought: ticks.Thought) -> int | None:
        cortex, siblings = self._known.cortex, self._siblings
        async with siblings.committing:
            with suppress(Conflict):  # an agent's tick came first, and has moved the cursor
                result = await ticks.commit(self._core, cortex, view, thought, siblings.committed)
                siblings.committed.add(result.id)
                logger.info("ticked", cortex=cortex, tick=result.id, refused=len(result.rejected))
                return result.position
        return None


def _acts(thought: ticks.Thought) -> bool:
    return any(isinstance(each, dict) and each.get("kind") == "action" for each in thought.proposals)
