"""One real reading of a made-up sentence, with a tick's own prompt and schema. It stores nothing."""

from datetime import UTC, datetime

from aura.domain.charter import CharterState
from aura.domain.events.mind import ViewRecord
from aura.llm.conversation import Conversation
from aura.llm.offer import Offer
from aura.llm.prompt import messages
from aura.llm.reply import ModelReply, Proposer
from aura.view.blocks import Passage
from aura.view.renderers import RENDERER
from aura.view.view import RenderedView

SENTENCE, _AMOUNT = "The rent under Lease 17 is 950 EUR.", "950"


async def finds_the_fact(conversation: Conversation, small: bool) -> bool:
    """Raises Outage or BadReply, as a tick would."""
    now = datetime.now(UTC)
    record = ViewRecord(position=0, at=now, renderer=RENDERER, short_ids=True, deliveries=(), items=())
    passage = Passage("trial", "trial", "trial", None, None, None, None, now, len(SENTENCE), "", 0, SENTENCE)
    text = f"# New signals\nSignal written {now.date()}:\ns1: {SENTENCE}"
    offer = Offer(RenderedView(record, text, [passage], [], {}), CharterState(), small, may_ask=True)
    completion = await conversation.complete(messages("small" if small else "full", text), offer.schema())
    proposals = map(Proposer(offer).proposal, ModelReply(offer, completion).entries())
    return any(isinstance(each, dict) and _AMOUNT in str(each.get("value")) for each in proposals)
