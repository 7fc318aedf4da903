"""After each run of commits: writes the register's rows anew for the beliefs that it touched."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import NamedTuple

from aura.domain.knowledge.periods import ALWAYS, FOREVER, Period, joined
from aura.store import cells
from aura.store.cells import CELL, Cell
from aura.store.database import Database
from aura.store.fold.batch import Batch, Concern, SlotKey, listed
from aura.store.fold.disputes import felt_within
from aura.store.reality import Matter, MentionGroup, Reality, mode_group

LONG_HISTORY = 100  # claims, from which only the stretch or the values that changed are worked out

_STORED = f"SELECT place, {CELL} FROM unnest(%(entities)s::text[]) own(id), LATERAL ({{}} OFFSET 0) c"
_TOUCHING = """SELECT ctid::text AS place, * FROM cells
WHERE entity = own.id AND predicate || '' = %(predicate)s
AND valid_to >= %(start)s AND valid_from <= %(end)s"""


class _Stored(NamedTuple):
    place: str
    cell: Cell


def note_changes(batch: Batch) -> None:
    """Before the batch forgets its new claims and its concerns."""
    for stamp, claim in batch.unsettled():
        period = ALWAYS if claim.undated else Period(claim.valid_from, claim.valid_to or FOREVER)
        batch.unregistered[stamp.cortex].append(
            Concern(claim.subject.id, claim.predicate, claim.mode, period, claim.id)
        )
    for stamp, concerns in batch.concerns.items():
        batch.unregistered[stamp.cortex] += concerns


async def note_renaming(batch: Batch, cortex: str, position: int, mentions: Collection[str]) -> None:
    """Rows hold the names of their subjects and of their values."""
    found = await Reality(batch.db, cortex, position).entities(mentions)
    slots = await batch.db.tuples(
        SlotKey,
        """SELECT mention, predicate, mode FROM slots WHERE mention = ANY(%(named)s)
           UNION SELECT mention, predicate, s.mode FROM claims JOIN slots s USING (slot)
           WHERE object = ANY(%(named)s)""",
        {"named": list(found)},
    )
    batch.unregistered[cortex] += [Concern(*each) for each in slots]


async def refresh(batch: Batch, positions: dict[str, int]) -> None:
    for cortex, concerns in batch.unregistered.items():
        reality = Reality(batch.db, cortex, positions[cortex])
        entities = await reality.entities({each.mention for each in concerns})
        changed = defaultdict[str, dict[MentionGroup, list[Concern]]](lambda: defaultdict(list))
        for each in concerns:
            if mode_group(each.mode) == "stated" and each.mention in entities:
                changed[each.predicate][entities[each.mention]].append(each)
        for predicate, own in changed.items():
            await _refresh(reality, predicate, own)


async def _refresh(reality: Reality, predicate: str, concerns: dict[MentionGroup, list[Concern]]) -> None:
    refresh_part = _refresh_periods if (await reality.declaration(predicate)).rule.single else _refresh_values
    found = await cells.whole(reality, predicate, concerns, LONG_HISTORY)
    for entity in [entity for entity, rows in found.items() if rows is None]:
        if not await refresh_part(reality, predicate, entity, concerns[entity]):
            found |= await cells.whole(reality, predicate, [entity])
    # Under each name, since any of them may have been an entity of its own until now.
    names = [member for entity, rows in found.items() if rows is not None for member in entity.members]
    stored = await _stored(reality.db, predicate, names, ALWAYS)
    await _replace(reality, stored, (cell for rows in found.values() for cell in rows or ()))
    members = [member for entity in concerns for member in entity.members]
    await reality.db.insert(
        "cell_runs",
        cortex=reality.cortex,
        position=reality.position,
        predicate=predicate,
        entities=listed(members),
    )


async def _refresh_values(
    reality: Reality, predicate: str, entity: MentionGroup, concerns: list[Concern]
) -> bool:
    """Of a predicate with many values. False where others than the added ones may have changed."""
    added = [each.added for each in concerns if each.added]
    if len(added) < len(concerns) or not (found := await cells.of_values(reality, predicate, entity, added)):
        return False
    keys, rows = found
    await _replace(reality, await _stored(reality.db, predicate, entity.members, ALWAYS, keys), rows)
    return True


async def _refresh_periods(
    reality: Reality, predicate: str, entity: MentionGroup, concerns: list[Concern]
) -> bool:
    """Of a predicate with one value. False where other periods may have changed."""
    if await cells.mixes_names_and_text(reality, predicate, entity):
        return False
    for period in joined(each.period for each in concerns):
        await _refresh_within(reality, predicate, entity, period)
    return True


async def _refresh_within(reality: Reality, predicate: str, entity: MentionGroup, period: Period) -> None:
    matter = Matter(entity.members, predicate, "stated")
    window, stored = await _whole_rows(reality.db, matter, period)
    ledger = await reality.ledger(matter, window, revised=False)
    if (felt := await felt_within(reality, matter, period, ledger)) != period:
        window, stored = await _whole_rows(reality.db, matter, felt)
        ledger = await reality.ledger(matter, window, revised=False)
    await _replace(reality, stored, await cells.within(reality, predicate, entity, ledger, window))


async def _whole_rows(db: Database, matter: Matter, window: Period) -> tuple[Period, list[_Stored]]:
    """A row that touches the window is written whole, so the window grows until it cuts none."""
    stored = await _stored(db, matter.predicate, matter.mentions, window)
    while (wider := Period.hull([window, *map(_period, stored)])) != window:
        window, near = wider, await _stored(db, matter.predicate, matter.mentions, wider)
        stored = [each for each in near if _period(each).overlaps(window)]
    return window, stored


def _period(stored: _Stored) -> Period:
    return Period(stored.cell.valid_from, stored.cell.valid_to)


async def _stored(
    db: Database, predicate: str, entities: Iterable[str], window: Period, keys: Collection[str] | None = None
) -> list[_Stored]:
    asked = {"entities": listed(entities), "predicate": predicate, "start": window.start, "end": window.end}
    rows = _TOUCHING if keys is None else f"{_TOUCHING} AND key IN (SELECT unnest(%(keys)s::text[]))"
    sql = _STORED.format(rows if window.open_ended else cells.select_near(rows))
    return await db.built(
        lambda row: _Stored(row[0], Cell._make(row[1:])), sql, asked | {"keys": listed(keys or ())}
    )


def _identity(cell: Cell) -> tuple[str, datetime, str, bool]:
    return cell.entity, cell.valid_from, cell.key, cell.negated


async def _replace(reality: Reality, stored: list[_Stored], wanted: Iterable[Cell]) -> None:
    new, outdated = {_identity(each): each for each in wanted}, []
    for place, cell in stored:
        if new.get(_identity(cell)) == cell:
            del new[_identity(cell)]
        else:
            outdated.append(place)
    if outdated:
        await reality.db.run("DELETE FROM cells WHERE ctid = ANY(%s::text[]::tid[])", [outdated])
    await reality.db.copy_rows(
        "cells", ("cortex", *Cell._fields), [(reality.cortex, *each) for each in new.values()]
    )
