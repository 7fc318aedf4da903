"""Puts a view before a model. It gets more where it asks, and one more try at what the gate refuses."""

from collections.abc import Awaitable, Callable, Sequence

from aura.commands.proposals import Checks
from aura.commands.ticks import Thought
from aura.domain.access import MODEL
from aura.domain.charter import CharterState
from aura.language.text import canonical, shortened
from aura.llm.calls import BadReply, Message
from aura.llm.conversation import Conversation
from aura.llm.offer import Offer
from aura.llm.prompt import messages
from aura.llm.reply import ModelReply, Proposer, ReplyEntry
from aura.store.knowledge import Knowledge
from aura.view.blocks import one_line
from aura.view.lookups import answering
from aura.view.view import RenderedView

MOST_CALLS = 3  # and one more after a refusal
MAX_REFUSALS_SHOWN = 10


class Thinking:
    """`view` is the latest, so that it can be recorded when a call fails too."""

    def __init__(
        self, conversation: Conversation, charter: CharterState, small: bool, view: RenderedView
    ) -> None:
        self._conversation = conversation
        self._charter = charter
        self._small = small
        self.view = view

    async def thought(
        self, known: Knowledge, rebuilt: Callable[[Sequence[str]], Awaitable[RenderedView]] | None = None
    ) -> Thought:
        asked: list[str] = []
        conversation = self._conversation
        while True:
            may_ask = bool(rebuilt) and conversation.usage.calls + 1 < MOST_CALLS
            offer = Offer(self.view, self._charter, self._small, may_ask)
            completion = await conversation.complete(self._messages(), offer.schema())
            reply = ModelReply(offer, completion)
            if not (rebuilt and (requests := reply.requests())):
                break
            asked[:0] = [item for request in requests for item in await answering(known, request)]
            self.view = await rebuilt(list(dict.fromkeys(asked)))
        entries = reply.entries()
        proposals, refused = await self._tried(known, offer, entries)
        if refused:
            proposals, _ = await self._tried(known, offer, await self._mended(known, entries, refused))
        return Thought(
            conversation.model,
            "small" if self._small else "full",
            MODEL,
            completion.text,
            proposals,
            conversation.usage,
            conversation.calls,
        )

    def _messages(self, after: str = "") -> list[Message]:
        if not self._small:
            return messages("full", self.view.text + after)
        *examples, view = messages("small", self.view.text + after)
        # The last example only teaches what an action rests on.
        return [*(examples if self.view.shown("operation") else examples[:-2]), view]

    async def _tried(
        self, known: Knowledge, offer: Offer, entries: Sequence[ReplyEntry]
    ) -> tuple[list[object], dict[int, str]]:
        """The entries as proposals, and the reasons of those that are refused and might be mended."""
        checks = Checks(known, self._charter, self.view, "", MODEL)
        claims = [each for each in entries if each.part == "claims"]
        proposals = [Proposer(offer).proposal(each) for each in claims]
        await checks.take(proposals)
        proposer = Proposer(offer, claims, [each.index for each in checks.refusals])
        others = [proposer.proposal(each) for each in entries[len(claims) :]]
        await checks.take(others)
        return proposals + others, {
            each.index: each.reason for each in checks.refusals if each.index in checks.mistakes
        }

    async def _mended(
        self, known: Knowledge, entries: Sequence[ReplyEntry], refused: dict[int, str]
    ) -> Sequence[ReplyEntry]:
        """What was accepted stands, and a refusal stays unless the second reply makes up for it."""
        lines = [
            one_line(f"- {shortened(canonical(entries[at].said), 300)}: {reason}", 600)
            for at, reason in list(refused.items())[:MAX_REFUSALS_SHOWN]
        ]
        told = "\n".join(
            ["", "# Refused just now", *lines, "The rest is kept. Give only these again, corrected."]
        )
        offer = Offer(self.view, self._charter, self._small)
        try:
            again = ModelReply(
                offer, await self._conversation.complete(self._messages(told), offer.schema())
            ).entries()
        except BadReply:
            return entries
        new = [
            each for each in again if each not in entries and any(each.mends(entries[at]) for at in refused)
        ]
        together = _claims_first([*entries, *new])
        failed = [together[at] for at in (await self._tried(known, offer, together))[1]]
        good = [each for each in new if each not in failed]
        kept = [
            each for each in entries if each not in failed or not any(other.mends(each) for other in good)
        ]
        return _claims_first([*kept, *good])


def _claims_first(entries: Sequence[ReplyEntry]) -> list[ReplyEntry]:
    return sorted(entries, key=lambda each: each.part != "claims")
