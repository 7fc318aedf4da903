"""The items of working state, and the timers and watches by which they wake the cortex."""

from collections import defaultdict
from datetime import datetime
from typing import NamedTuple

from psycopg.types.json import Jsonb

from aura.domain.events.mind import (
    ItemAccepted,
    ItemClosed,
    ItemOpened,
    PaymentAssigned,
    PaymentTied,
    WakeFired,
    Watch,
)
from aura.domain.knowledge.periods import BEGINNING, Period
from aura.domain.mind.items import NEEDS_A_PERSON
from aura.store.fold.batch import Batch, Stamp
from aura.store.reality import Matter, Reality


class _WatchRow(NamedTuple):
    id: str
    cortex: str
    opened: int
    closed: int | None
    watch: object  # a Watch, as JSON


async def item_opened(batch: Batch, stamp: Stamp, event: ItemOpened) -> None:
    await batch.db.insert(
        "items",
        cortex=stamp.cortex,
        position=stamp.position,
        watch=event.watch and event.watch.model_dump_json(),
        text=event.content and event.content.text,
        details=event.content and Jsonb(event.content.details),
        accepted=None if event.tick and (event.scheduled or event.kind in NEEDS_A_PERSON) else stamp.position,
        scheduled=event.scheduled,
        **{name: list(getattr(event, name)) for name in ("premises", "replaces", "entities", "sources")},
        **event.model_dump(
            include={"id", "kind", "by", "tick", "parent", "thread", "due", "fires_at", "probability"}
        ),
    )
    if event.content is None:  # its signal may have been erased while the model was thinking
        await batch.db.run(
            """UPDATE items SET closed = position, outcome = 'erased'
               WHERE id = %s AND EXISTS (SELECT FROM erasures WHERE signal = ANY(sources))""",
            [event.id],
        )
    await batch.link(stamp, event.id, "rests_on", event.premises)
    await batch.link(stamp, event.id, "replaces", event.replaces)
    await batch.link(stamp, event.id, "proposed_in", [event.tick])
    if event.wakes:
        await batch.notify(stamp, "goal", event.id)


async def item_accepted(batch: Batch, stamp: Stamp, event: ItemAccepted) -> None:
    if await batch.db.run(
        "UPDATE items SET accepted = %s WHERE id = %s AND accepted IS NULL", [stamp.position, event.id]
    ):
        await batch.remark(stamp, event.id, event, **({"from": str(event.start)} if event.start else {}))


async def item_closed(batch: Batch, stamp: Stamp, event: ItemClosed) -> None:
    if "@" in event.id or await batch.db.run(
        "UPDATE items SET closed = %s, outcome = %s WHERE id = %s AND closed IS NULL",
        [stamp.position, event.outcome, event.id],
    ):
        await batch.remark(stamp, event.id, event, outcome=event.outcome, premises=event.premises)
        await batch.link(stamp, event.id, "settled_by", event.premises)


async def wake_fired(batch: Batch, stamp: Stamp, event: WakeFired) -> None:
    """A plain wake is over once it fires. A deadline leaves its item open."""
    if event.days:
        await batch.remark(stamp, event.id, event, days=[str(each) for each in event.days])
        await batch.notify(stamp, "wake", f"{event.id}+{max(event.days)}")  # '@' marks a retried notice
    elif await batch.db.run(
        """UPDATE items SET fires_at = NULL, closed = CASE WHEN kind = 'wake' THEN %s END,
                            outcome = CASE WHEN kind = 'wake' THEN 'done' END
           WHERE id = %s AND closed IS NULL AND fires_at IS NOT NULL""",
        [stamp.position, event.id],
    ):
        await batch.remark(stamp, event.id, event)
        await batch.notify(stamp, "wake", event.id)


async def payment_tied(batch: Batch, stamp: Stamp, event: PaymentTied) -> None:
    await batch.db.run(
        "UPDATE payments SET decided = coalesce(decided, %s), tie = %s WHERE claim = %s",
        [stamp.position, event.tie, event.id],
    )
    await batch.remark(stamp, event.id, event, tie=event.tie)


async def payment_assigned(batch: Batch, stamp: Stamp, event: PaymentAssigned) -> None:
    await batch.remark(stamp, event.id, event, occurrence=event.occurrence)


async def fire_watches(batch: Batch) -> None:
    """Wake the cortex once for each intention whose belief a commit has changed, now or where it writes."""
    stamps = {stamp for stamp, _ in batch.new_claims} | set(batch.concerns) | set(batch.regrouped)
    if not stamps:
        return
    watches = await batch.db.tuples(
        _WatchRow,
        """SELECT id, cortex, position, closed, watch FROM items
           WHERE cortex = ANY(%s) AND watch IS NOT NULL AND (closed IS NULL OR closed > %s)
           ORDER BY position, id""",
        [list({stamp.cortex for stamp in stamps}), min(stamps).position],
    )
    if not watches:
        return
    written: dict[tuple[Stamp, str], list[tuple[str, datetime]]] = defaultdict(list)
    for stamp, claim in batch.new_claims:
        written[stamp, claim.predicate] += [
            (claim.subject.id, at) for at in (claim.valid_from, claim.valid_to) if at
        ]
    for stamp, concerns in batch.concerns.items():
        for concern in concerns:
            written[stamp, concern.predicate].append((concern.mention, concern.period.start))
    for item, cortex, opened, closed, stored in watches:
        watch = Watch.model_validate(stored)
        for stamp in sorted(stamps):
            watching = stamp.cortex == cortex and opened < stamp.position < (closed or stamp.position + 1)
            touched = written.get((stamp, watch.predicate), [])
            if (
                watching
                and (touched or stamp in batch.regrouped)
                and await _changed(batch, stamp, watch, touched)
            ):
                await batch.db.run("UPDATE items SET watch = NULL WHERE id = %s", [item])
                batch.note(stamp, WakeFired.name, {"id": item})
                await batch.notify(stamp, "changed", item)
                break


async def _changed(batch: Batch, stamp: Stamp, watch: Watch, touched: list[tuple[str, datetime]]) -> bool:
    after = Reality(batch.db, stamp.cortex, stamp.position, folding=True)
    sides = [
        (reality, await reality.would_join(watch.subject))
        for reality in (after, after.as_of(stamp.position - 1))
    ]
    moments = {at for mention, at in touched if mention in sides[0][1] and at > BEGINNING}
    for moment in sorted({stamp.recorded_at, *moments}):
        answers = set()
        for reality, mentions in sides:
            ledger = await reality.ledger(
                Matter(tuple(mentions), watch.predicate, "stated"), Period.at(moment)
            )
            answers.add(frozenset((word.value, word.negated) for word in ledger.history.at(moment).words))
        if len(answers) > 1:
            return True
    return False
