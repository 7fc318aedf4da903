"""Documents' frames, what becomes of readings, and the refusals that wait for a person."""

from aura.domain.events.documents import DocumentRead
from aura.domain.events.mind import RefusalDismissed
from aura.domain.events.reality import ClaimConfirmed, ClaimSuperseded, ClaimWithdrawn
from aura.domain.knowledge.periods import ALWAYS
from aura.store.fold.batch import Batch, Stamp
from aura.store.fold.claims import record_decisions
from aura.store.fold.review import claims_withdrawn, reconsider


async def document_read(batch: Batch, stamp: Stamp, event: DocumentRead) -> None:
    await batch.db.insert(
        "documents",
        signal=event.id,
        position=stamp.position,
        cortex=stamp.cortex,
        tick=event.tick,
        about=event.about.id,
        mention=event.about.model_dump_json(),
        origin=event.origin,
        stated_at=event.stated_at,
        frame=event.content and event.content.model_dump_json(exclude_defaults=True),
        sources=list(event.sources),
    )


async def claim_confirmed(batch: Batch, stamp: Stamp, event: ClaimConfirmed) -> None:
    if slot := await batch.db.value(
        "UPDATE claims SET confirmed = %s, confirmed_by = %s "
        "WHERE id = %s AND confirmed IS NULL RETURNING slot",
        [stamp.position, event.by, event.id],
    ):
        await batch.db.run("UPDATE slots SET watched = true WHERE slot = %s", [slot])
        await batch.remark(stamp, event.id, event)
        await reconsider(batch, stamp, [event.id], ALWAYS)
        await batch.recheck_actions(stamp)


async def claim_withdrawn(batch: Batch, stamp: Stamp, event: ClaimWithdrawn) -> None:
    if await batch.db.run(
        "UPDATE claims SET retracted = %s, withdrawn = true WHERE id = %s AND retracted IS NULL"
        " AND confirmed IS NULL",  # a person may have confirmed it while the tick was being checked
        [stamp.position, event.id],
    ):
        await batch.remark(stamp, event.id, event)
        await claims_withdrawn(batch, stamp, [event.id])


async def claim_superseded(batch: Batch, stamp: Stamp, event: ClaimSuperseded) -> None:
    await record_decisions(batch, stamp, [(event.winner, event.id)], "model")
    await reconsider(batch, stamp, [event.winner, event.id])


async def refusal_dismissed(batch: Batch, stamp: Stamp, event: RefusalDismissed) -> None:
    await batch.db.run(
        "UPDATE refusals SET closed = %s WHERE id = %s AND closed IS NULL", [stamp.position, event.id]
    )
    await batch.remark(stamp, event.id, event)
