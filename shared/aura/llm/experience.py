"""What past ticks saw, decided and led to, in a form that outlives the model."""

from aura import api
from aura.api import Experience, Page
from aura.commands.ticks import inspected
from aura.llm.prompt import messages
from aura.store.knowledge import Knowledge
from aura.store.queries import mind, provenance
from aura.store.queries.paging import Slice

_FOR_AN_AGENT = (
    "You are the reasoning organ of a cortex. Read its view, and reply with a JSON list of proposals."
)


async def experience(known: Knowledge, part: Slice) -> Page[Experience]:
    page = await mind.ticks(known, part)
    return Page(items=[await _experience(known, tick) for tick in page.items], next=page.next)


async def _experience(known: Knowledge, tick: api.Tick) -> Experience:
    seen = await inspected(known, tick)
    read = [each["id"] for each in tick.view["deliveries"] if each["id"].startswith("sig_")]
    chat = None
    if tick.prompt == "document" and seen.calls:
        turns = [
            (("user", each["request"]["messages"][-1]["content"]), ("assistant", each["reply"]))
            for each in seen.calls
        ]
        chat = [{"role": role, "content": text} for turn in turns for role, text in turn]
    elif seen.intact and tick.reply is not None:
        # Every model's ticks get the instruction without examples, which is what fine-tuning replaces.
        system = messages(tick.prompt, "")[0]["content"] if tick.prompt != "agent" else _FOR_AN_AGENT
        chat = [
            {"role": role, "content": text}
            for role, text in (("system", system), ("user", seen.text), ("assistant", tick.reply))
        ]
    return Experience(
        **dict(seen),
        signals=[(await provenance.node(known, each)).id for each in read],
        outcomes=[await provenance.node(known, each) for each in dict.fromkeys(tick.accepted)],
        messages=chat,
    )
