"""Puts a view before a model, and gives it more where it asks, a bounded number of times."""

from collections.abc import Awaitable, Callable, Sequence

from aura.commands.ticks import Thought
from aura.domain.access import MODEL
from aura.domain.charter import Charter
from aura.domain.events.mind import Usage
from aura.llm.endpoint import Endpoint
from aura.llm.offer import Offer
from aura.llm.prompt import tick_messages
from aura.llm.reply import Reading
from aura.recall.more import answering
from aura.recall.view import View
from aura.store.knowledge import Knowledge

MOST_CALLS = 3


class Thinking:
    """`view` and `usage` are those so far, so they can be recorded when a call fails too."""

    def __init__(self, endpoint: Endpoint, charter: Charter, small: bool, view: View) -> None:
        self._endpoint = endpoint
        self._charter = charter
        self._small = small
        self.view = view
        self.usage = Usage()

    async def thought(
        self, known: Knowledge, rebuilt: Callable[[Sequence[str]], Awaitable[View]] | None = None
    ) -> Thought:
        asked: list[str] = []
        while True:
            offer = Offer(
                self.view, self._charter, self._small, bool(rebuilt) and self.usage.calls + 1 < MOST_CALLS
            )
            completion = await self._endpoint.complete(tick_messages(offer), offer.schema())
            self.usage += completion.usage
            reading = Reading(offer, completion)
            if not (rebuilt and (requests := reading.requests())):
                return Thought(
                    self._endpoint.model,
                    "small" if self._small else "full",
                    MODEL,
                    completion.text,
                    reading.proposals(),
                    self.usage,
                )
            asked[:0] = [item for request in requests for item in await answering(known, request)]
            self.view = await rebuilt(list(dict.fromkeys(asked)))
