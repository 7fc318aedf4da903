"""Ticks and the inbox."""

from psycopg.types.json import Jsonb

from aura.domain.events.mind import (
    ReflectionDue,
    SignalParked,
    SignalRetried,
    TickAttempted,
    TickCommitted,
    TickFailed,
    Usage,
)
from aura.store.fold.batch import Batch, Stamp


async def _spend(batch: Batch, stamp: Stamp, ticks: int, usage: Usage) -> None:
    await batch.db.run(
        """INSERT INTO spending AS s VALUES (%s, %s, %s, %s) ON CONFLICT (cortex, day)
           DO UPDATE SET ticks = s.ticks + excluded.ticks, tokens = s.tokens + excluded.tokens""",
        [stamp.cortex, stamp.recorded_at.date(), ticks, usage.prompt_tokens + usage.completion_tokens],
    )


async def tick_attempted(batch: Batch, stamp: Stamp, event: TickAttempted) -> None:
    await batch.db.run(
        "UPDATE inbox SET attempts = attempts + 1 WHERE id = ANY(%s) AND cortex || '' = %s",
        [list(event.inputs), stamp.cortex],
    )


async def tick_failed(batch: Batch, stamp: Stamp, event: TickFailed) -> None:
    if event.blame == "endpoint":
        await batch.db.run(
            "UPDATE inbox SET attempts = greatest(attempts - 1, 0) WHERE id = ANY(%s) AND cortex || '' = %s",
            [list(event.inputs), stamp.cortex],
        )
    await batch.remark(stamp, next(iter(event.inputs), ""), event, blame=event.blame)
    await _spend(batch, stamp, 0, event.usage)


async def tick_committed(batch: Batch, stamp: Stamp, event: TickCommitted) -> None:
    content = event.content
    await batch.db.insert(
        "ticks",
        id=event.id,
        cortex=stamp.cortex,
        position=stamp.position,
        model=event.model,
        prompt=event.prompt,
        view=event.view.model_dump_json(),
        usage=event.usage.model_dump_json(),
        accepted=list(event.accepted),
        reply=content and content.reply,
        refusals=content and Jsonb([refusal.model_dump() for refusal in content.refusals]),
        calls=content and Jsonb([call.model_dump() for call in content.calls]),
        sources=list(event.sources),
    )
    for unread in event.unread:
        await batch.db.run(
            """INSERT INTO refusals SELECT %(id)s, %(cortex)s, %(position)s, %(tick)s, %(index)s,
                %(signal)s, %(predicate)s
               WHERE NOT EXISTS (SELECT FROM erasures WHERE signal = %(signal)s)""",
            {
                "id": f"rfs_{event.id[4:]}_{unread.index}",
                "tick": event.id,
                **stamp._asdict(),
                **unread.model_dump(),
            },
        )
    for delivery in event.view.deliveries:
        await batch.db.run(
            """UPDATE inbox SET cursor = %(end)s, attempts = 0,
                   state = CASE WHEN %(end)s >= length THEN 'interpreted' ELSE 'waiting' END,
                   done = CASE WHEN %(end)s >= length THEN %(position)s END
               WHERE id = %(id)s AND cortex || '' = %(cortex)s AND cursor = %(start)s""",
            {**delivery.model_dump(), **stamp._asdict()},
        )
    await batch.link(
        stamp, event.id, "read", (each.id for each in event.view.deliveries if each.id.startswith("sig_"))
    )
    await _spend(batch, stamp, 1, event.usage)
    batch.waking.add(stamp.cortex)


async def signal_parked(batch: Batch, stamp: Stamp, event: SignalParked) -> None:
    await batch.db.run(
        "UPDATE inbox SET state = 'parked', parked = %s"
        " WHERE id = %s AND cortex || '' = %s AND state = 'waiting'",
        [stamp.position, event.id, stamp.cortex],
    )


async def signal_retried(batch: Batch, stamp: Stamp, event: SignalRetried) -> None:
    here = {"id": event.id, **stamp._asdict()}
    cursor = await batch.db.value(
        """UPDATE inbox SET id = id || '@' || %(position)s, state = 'retried', done = coalesce(done,
           %(position)s)
           WHERE id = %(id)s AND cortex || '' = %(cortex)s AND state <> 'waiting'
           RETURNING CASE WHEN parked IS NULL THEN 0 ELSE cursor END""",
        here,
    )
    await batch.db.run(
        """INSERT INTO inbox (id, cortex, position, kind, about, length, cursor, first_cursor, thread)
           SELECT id, cortex, %(position)s, 'signal', id, length, %(cursor)s, %(cursor)s, thread_id
           FROM signals s
           WHERE id = %(id)s AND length > 0 AND NOT EXISTS (SELECT FROM erasures WHERE signal = s.id)
           UNION ALL
           SELECT %(id)s, cortex, %(position)s, kind, about, 0, 0, 0, NULL FROM inbox
           WHERE id = %(id)s || '@' || %(position)s AND cortex || '' = %(cortex)s AND kind <> 'signal'
           ON CONFLICT DO NOTHING""",
        here | {"cursor": cursor or 0},
    )
    if not cursor:
        await batch.db.run(
            "UPDATE refusals SET closed = %(position)s WHERE signal = %(id)s AND closed IS NULL", here
        )
    batch.waking.add(stamp.cortex)


async def reflection_due(batch: Batch, stamp: Stamp, event: ReflectionDue) -> None:
    await batch.remark(stamp, "", event)
    await batch.notify(stamp, "reflect", "")
