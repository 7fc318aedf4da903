"""Signals and their claims, applied in bulk. The first body for an id is the one that counts."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from psycopg.types.json import Jsonb

from aura.domain.events.reality import ClaimAsserted, SignalReceived, SignalRejected
from aura.domain.mind.backlog import NOTICE, priority_of
from aura.log.reader import Entry
from aura.store.fold.batch import Batch, Stamp, listed
from aura.store.fold.claims import record_claims
from aura.store.fold.erasure import admitted
from aura.store.fold.first_claims import register_first_claims
from aura.store.fold.indexing import record_passages
from aura.store.fold.links import record_links

_TAKEN = "id: another signal with a different body already has it"


async def record_signals(batch: Batch, stamps: Sequence[Stamp], entries: Sequence[Entry]) -> None:
    entries, erased = await admitted(batch, stamps, entries)
    ids = [entry.event.id for entry in entries if isinstance(entry.event, SignalReceived)]
    digests = await batch.db.mapping(
        str, str, "SELECT id, digest FROM signals WHERE id = ANY(%s::text[])", [listed(ids)]
    )
    signals: list[tuple[Stamp, SignalReceived]] = []
    claims: list[tuple[Stamp, ClaimAsserted]] = []
    first_body = False
    for stamp, (event, _) in zip(stamps, entries, strict=True):
        if isinstance(event, SignalReceived):
            first_body = event.id not in digests and event.id not in erased
            if first_body:
                digests[event.id] = event.digest
                signals.append((stamp, event))
                batch.note(stamp, event.name, event.audit())
            elif event.id not in erased and digests[event.id] != event.digest:
                await _lost_the_race(batch, stamp, event)
        elif isinstance(event, ClaimAsserted) and (
            event.tick or event.provisional or event.ties or first_body
        ):
            claims.append((stamp, event))
    await batch.db.copy("signals", (_signal_row(*each) for each in signals))
    await record_passages(batch.db, signals)
    await _enqueue(batch, signals)
    for stamp, signal in signals:
        if signal.action:
            await batch.link(stamp, signal.id, "outcome_of", [signal.action])
    if claims:
        firsts = await record_claims(batch, claims, erased)
        await record_links(batch, claims)
        await register_first_claims(batch, firsts)


async def signal_rejected(batch: Batch, stamp: Stamp, event: SignalRejected) -> None:
    await batch.db.insert(
        "rejections",
        id=event.id,
        cortex=stamp.cortex,
        position=stamp.position,
        cause=event.cause,
        detail=event.content and event.content.detail,
        body=event.content and event.content.body,
        sources=list(event.sources),
    )


async def _lost_the_race(batch: Batch, stamp: Stamp, signal: SignalReceived) -> None:
    content = signal.content and {"detail": _TAKEN, "body": signal.content.model_dump_json()}
    rejected = SignalRejected.model_validate(
        {"id": signal.id, "cause": _TAKEN, "sources": signal.sources, "content": content}
    )
    await signal_rejected(batch, stamp, rejected)
    batch.note(stamp, rejected.name, rejected.audit())


async def _enqueue(batch: Batch, signals: Sequence[tuple[Stamp, SignalReceived]]) -> None:
    texts = Counter(stamp for stamp, signal in signals if signal.interpret)
    rows = [
        {
            "id": signal.id,
            "cortex": stamp.cortex,
            "position": stamp.position,
            "ordinal": batch.next_ordinal("inbox", stamp),
            "kind": "signal",
            "about": signal.id,
            "length": signal.length,
            "thread": signal.thread,
            "priority": NOTICE
            if signal.action
            else priority_of(signal.importance, signal.occurred_at, signal.received_at, texts[stamp]),
        }
        for stamp, signal in signals
        if signal.interpret
    ]
    await batch.db.copy("inbox", rows)
    batch.waking.update(stamp.cortex for stamp, signal in signals if signal.interpret)


def _signal_row(stamp: Stamp, signal: SignalReceived) -> dict[str, Any]:
    content = signal.content
    return {
        "id": signal.id,
        "cortex": stamp.cortex,
        "position": stamp.position,
        "digest": signal.digest,
        "sent_by": signal.by,
        "received_at": signal.received_at,
        "occurred_at": signal.occurred_at,
        "length": signal.length,
        "echo": signal.echo,
        "kind": signal.kind,
        "importance": signal.importance,
        "thread_id": signal.thread,
        "action": signal.action,
        "name": content and content.name,
        "origin": content and content.origin,
        "text": content and content.text,
        "thread": content and content.thread,
        "speaker": content and content.speaker,
        "metadata": content and (Jsonb(content.metadata) if content.metadata else "{}"),
        "file": signal.file,
        "trace": signal.trace,
        "location": content and content.location and content.location.model_dump_json(exclude_defaults=True),
    }
