"""Erasure in the projections, and the account of which keys hold what of each signal."""

from collections import defaultdict
from collections.abc import Sequence

from aura.domain.events.reality import ContentErased, SignalErased
from aura.log.reader import Entry
from aura.store.fold.batch import Batch, Stamp, listed
from aura.store.fold.indexing import unindex_claims, unindex_passages
from aura.store.fold.mentions import respell
from aura.store.fold.register import note_renaming
from aura.store.fold.review import claims_withdrawn

_CONTENT = {
    "rejections": ("detail", "body"),
    "files": ("name", "sha256", "key"),
    "imports": ("name", "address", "outcome"),
    "mappings": ("mapping",),
    "marks": ("query",),
    "remarks": ("reason",),
    "ticks": ("reply", "refusals", "calls"),
    "documents": ("frame",),
    "items": ("text", "details"),
    "actions": ("arguments", "reason"),
}
_OWN_TABLES = {"item.opened": "items", "action.proposed": "actions", "tick.committed": "ticks"}


async def admitted(
    batch: Batch, stamps: Sequence[Stamp], entries: Sequence[Entry]
) -> tuple[list[Entry], set[str]]:
    """Record each key under its signals, and drop content that arrives after its signal's erasure."""
    sources = list({source for entry in entries for source in entry.event.sources})
    if not sources:
        return list(entries), set()
    erased = set(
        await batch.db.column("SELECT signal FROM erasures WHERE signal = ANY(%s::text[])", [listed(sources)])
    )
    keys, kept = defaultdict(list), []
    for stamp, (event, key) in zip(stamps, entries, strict=True):
        if key and not erased.isdisjoint(event.sources):
            batch.doomed_keys.append(key)
            event = event.model_copy(update={"content": None})
        elif key:
            for source in event.sources:
                keys[source, stamp.position].append(key)
        kept.append(Entry(event, key))
    rows = [(*place, listed(each)) for place, each in keys.items()]
    await batch.db.copy_rows("content_keys", ("signal", "position", "keys"), rows)
    return kept, erased


async def signal_erased(batch: Batch, stamp: Stamp, event: SignalErased) -> None:
    db, signal = batch.db, event.id
    if not await db.insert("erasures", signal=signal, position=stamp.position):
        return
    await batch.remark(stamp, signal, event)
    for keys in await db.column("DELETE FROM content_keys WHERE signal = %s RETURNING keys", [signal]):
        batch.doomed_keys += [key for key in keys if key not in event.spared_keys]
    await db.run(
        """UPDATE signals SET (name, origin, text, thread, speaker, metadata, location)
           = (NULL, NULL, NULL, NULL, NULL, NULL, NULL) WHERE id = %s""",
        [signal],
    )
    await unindex_passages(db, stamp, signal)
    await db.run("DELETE FROM inbox WHERE about = %s", [signal])
    await db.run("DELETE FROM refusals WHERE signal = %s", [signal])
    from_it = "sources @> ARRAY[%(which)s::text]"
    for table in ("items", "actions") if event.spared else ():
        await db.run(
            f"UPDATE {table} SET sources = array_remove(sources, %s) WHERE id = ANY(%s)",
            [signal, list(event.spared)],
        )
    for table in _CONTENT:
        await _clear(batch, table, from_it, signal)
    await _lose_items(batch, stamp, from_it, signal)
    await _lose_claims(batch, stamp, f"(signal = %(which)s OR {from_it})", signal)


async def content_erased(batch: Batch, stamp: Stamp, event: ContentErased) -> None:
    batch.doomed_keys += event.keys
    await batch.remark(stamp, "", event)
    ids, among = defaultdict(list), "id = ANY(%(which)s::text[])"
    for name, id, position in event.events:
        ids[name].append(id)
        if name == "hit.marked":
            await _clear(batch, "marks", f"hit = %(which)s AND position = {position}", id)
        elif name not in ("claim.asserted", *_OWN_TABLES):
            await _clear(batch, "remarks", f"about = %(which)s AND position = {position}", id)
    for name, table in _OWN_TABLES.items():
        await _clear(batch, table, among, ids[name])
    await _lose_items(batch, stamp, among, ids["item.opened"])
    await _lose_claims(batch, stamp, among, ids["claim.asserted"])


async def _clear(batch: Batch, table: str, where: str, which: object) -> None:
    cleared = ", ".join(f"{column} = NULL" for column in _CONTENT[table])
    await batch.db.run(f"UPDATE {table} SET {cleared} WHERE {where}", {"which": which})


async def _lose_items(batch: Batch, stamp: Stamp, where: str, which: object) -> None:
    lost = await batch.db.column(
        f"UPDATE items SET closed = %(at)s, outcome = 'erased' WHERE {where} AND closed IS NULL RETURNING id",
        {"at": stamp.position, "which": which},
    )
    for item in sorted(lost):
        await batch.notify(stamp, "lost", item)


async def _lose_claims(batch: Batch, stamp: Stamp, where: str, which: object) -> None:
    db = batch.db
    claims = await db.column(f"SELECT id FROM claims WHERE {where} AND erased IS NULL", {"which": which})
    await unindex_claims(db, stamp, claims)
    await db.run("UPDATE claims SET content = NULL, erased = %s WHERE id = ANY(%s)", [stamp.position, claims])
    await note_renaming(batch, stamp.cortex, stamp.position, await respell(db, claims))
    await claims_withdrawn(batch, stamp, claims)
    await batch.recheck_actions(stamp)
