"""How much waits for a person in one cortex."""

from aura.api import Overview
from aura.store.knowledge import Knowledge
from aura.store.queries import actions, contradictions, files, items, payments, reviews
from aura.store.queries.status import cortex_statuses

_TEXTS_WAITING = "SELECT count(*) FROM inbox WHERE cortex = %s AND state = 'waiting' AND kind = 'signal'"


async def overview(known: Knowledge, has_model: bool) -> Overview:
    (status,) = await cortex_statuses(known.db, known.cortex)
    return Overview(
        status=status,
        has_model=has_model,
        texts_waiting=await known.db.value(_TEXTS_WAITING, [known.cortex]),
        files=await files.count(known),
        approvals=await actions.count(known, actions.ActionFilter("awaiting_approval")),
        unknown_outcomes=await actions.count(known, actions.ActionFilter("unknown")),
        contradictions=await contradictions.count_open(known),
        proposals=await items.count(known, items.ItemFilter(state="proposed")),
        untied_payments=await payments.count_untied(known),
        documents=await reviews.count_unchecked(known),
    )
