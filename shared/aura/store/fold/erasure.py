"""Erasure in the projections, and the account of which keys hold what of each signal."""

from collections import defaultdict
from collections.abc import Sequence

from aura.domain.events.reality import SignalErased
from aura.log.reader import Entry
from aura.store.fold.batch import Batch, Stamp
from aura.store.fold.indexing import unindex
from aura.store.fold.mentions import respell
from aura.store.fold.review import claims_withdrawn

_CONTENT = {
    "rejections": ("detail", "body"),
    "files": ("name", "sha256", "key"),
    "marks": ("query",),
    "remarks": ("reason",),
    "ticks": ("reply", "refusals"),
    "items": ("text", "details"),
    "actions": ("arguments", "reason"),
}


async def admitted(batch: Batch, entries: Sequence[Entry]) -> tuple[list[Entry], set[str]]:
    """Record each key under its signals, and drop content that arrives after its signal's erasure."""
    sources = list({source for entry in entries for source in entry.event.sources})
    if not sources:
        return list(entries), set()
    erased = set(await batch.db.column("SELECT signal FROM erasures WHERE signal = ANY(%s)", [sources]))
    keys, kept = defaultdict(list), []
    for event, key in entries:
        if key and not erased.isdisjoint(event.sources):
            batch.doomed_keys.append(key)
            event = event.model_copy(update={"content": None})
        elif key:
            for source in event.sources:
                keys[source].append(key)
        kept.append(Entry(event, key))
    await batch.db.copy("content_keys", ({"signal": signal, "keys": each} for signal, each in keys.items()))
    return kept, erased


async def signal_erased(batch: Batch, stamp: Stamp, event: SignalErased) -> None:
    db, signal = batch.db, event.id
    if not await db.insert("erasures", signal=signal, position=stamp.position):
        return
    await batch.remark(stamp, signal, event)
    for keys in await db.column("DELETE FROM content_keys WHERE signal = %s RETURNING keys", [signal]):
        batch.doomed_keys += keys
    await db.run(
        """UPDATE signals SET (name, origin, text, thread, speaker, metadata, location)
           = (NULL, NULL, NULL, NULL, NULL, NULL, NULL) WHERE id = %s""",
        [signal],
    )
    await unindex(db, stamp, signal)
    await db.run("DELETE FROM inbox WHERE about = %s", [signal])
    for table, columns in _CONTENT.items():
        cleared = ", ".join(f"{column} = NULL" for column in columns)
        await db.run(f"UPDATE {table} SET {cleared} WHERE sources @> ARRAY[%s::text]", [signal])
    for item in sorted(
        await db.column(
            "UPDATE items SET closed = %s, outcome = 'erased' "
            "WHERE sources @> ARRAY[%s::text] AND closed IS NULL RETURNING id",
            [stamp.position, signal],
        )
    ):
        await batch.notify(stamp, "lost", item)
    claims = await db.column(
        """UPDATE claims SET content = NULL, erased = %(position)s
           WHERE (signal = %(signal)s OR sources @> ARRAY[%(signal)s::text])
           AND erased IS NULL RETURNING id""",
        {"position": stamp.position, "signal": signal},
    )
    await respell(db, claims)
    await claims_withdrawn(batch, stamp, claims)
    await batch.recheck_actions(stamp)
