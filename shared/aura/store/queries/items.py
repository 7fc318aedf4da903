"""Working state, as of any position."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal, NamedTuple

from aura.api import Calibration, Counted, Cursor, Item, Page, StateChange, WorkingState
from aura.domain.events.mind import ItemContent
from aura.domain.mind.items import KINDS, SCORED, calibration
from aura.errors import NotFound
from aura.language.text import canonical
from aura.store.knowledge import Knowledge
from aura.store.queries.entities import entities_of, named
from aura.store.queries.mind import last_tick
from aura.store.queries.paging import Slice
from aura.store.queries.remarks import remarks_by_subject

MOST_IN_STATE = Slice(0, 1000)

_ITEMS = """
SELECT id, kind, text, state, parent, due, probability, details, premises, by, tick, position,
       coalesce(state = 'open' AND due < %(now)s, false) AS overdue,
       CASE WHEN state = 'closed' THEN outcome END AS outcome,
       ARRAY(SELECT coalesce((SELECT name FROM signals WHERE id = each), each)
       FROM unnest(replaces) each) AS replaces
FROM (SELECT *, CASE WHEN closed <= %(position)s THEN 'closed' WHEN accepted <= %(position)s THEN 'open'
                     ELSE 'proposed' END AS state
      FROM items WHERE cortex = %(cortex)s AND position <= %(position)s) known
WHERE {which} ORDER BY {order}, id OFFSET %(offset)s LIMIT %(limit)s
"""
_FILTERED = "kind = ANY(%(kinds)s) AND state = coalesce(%(state)s, state)"
Order = Literal["oldest", "latest", "due"]
_ORDERS: dict[Order, str] = {
    "oldest": "position",
    "latest": "CASE WHEN state = 'closed' THEN closed ELSE position END DESC",
    "due": "due, text",
}


class ItemFilter(NamedTuple):
    kind: str | None = None
    state: str | None = None
    group: str | None = None

    def bind(self) -> dict[str, object]:
        kinds = [
            name
            for name, each in KINDS.items()
            if self.kind in (None, name) and self.group in (None, each.group)
        ]
        return {"kinds": kinds, "state": self.state}


class _Scored(NamedTuple):
    model: str
    probability: float
    happened: bool


class Pending(NamedTuple):
    id: str
    kind: str
    length: int
    cursor: int
    attempts: int


async def _items(
    known: Knowledge, which: str, part: Slice, order: Order = "oldest", **values: object
) -> list[Item]:
    sql = _ITEMS.format(which=which, order=_ORDERS[order])
    found = await known.db.all(Item, sql, known.bind(now=known.valid_at, **part.bind(), **values))
    steps = await remarks_by_subject(known, [each.id for each in found])
    for each in found:
        each.flags = await known.premise_flags(each.premises)
        each.endings = [name for name in KINDS[each.kind].outcomes if name not in SCORED]
        each.group = KINDS[each.kind].group
        each.steps = steps[each.id]
        if each.kind == "merge" and each.details:
            each.entities = list(map(named, await entities_of(known, each.details["entities"])))
    return found


async def items_by_id(known: Knowledge, ids: Iterable[str]) -> dict[str, Item]:
    return {each.id: each for each in await _items(known, "id = ANY(%(ids)s)", MOST_IN_STATE, ids=list(ids))}


async def item(known: Knowledge, item_id: str) -> Item:
    found = await items_by_id(known, [item_id])
    if not found:
        raise NotFound(f"there is no item {item_id[:80]!a} in the working state of cortex {known.cortex}")
    return found[item_id]


async def count(known: Knowledge, asked: ItemFilter) -> int:
    sql = f"SELECT count(*) FROM ({_ITEMS.format(which=_FILTERED, order='position')}) listed"
    return int(
        await known.db.value(sql, known.bind(now=known.valid_at, offset=0, limit=None, **asked.bind()))
    )


async def items(known: Knowledge, asked: ItemFilter, part: Slice, order: Order = "oldest") -> Counted[Item]:
    found = await _items(known, _FILTERED, part, order, **asked.bind())
    return part.counted(found, known.position, await count(known, asked))


async def deadlines(
    known: Knowledge, kind: str | None, since: datetime | None, until: datetime | None
) -> dict[str, datetime]:
    """Of the open items that have one."""
    return await known.db.mapping(
        str,
        datetime,
        """SELECT id, due FROM items WHERE cortex = %(cortex)s AND accepted <= %(position)s
           AND coalesce(closed > %(position)s, true) AND kind <> 'wake' AND kind = coalesce(%(kind)s, kind)
           AND due BETWEEN coalesce(%(since)s, due) AND coalesce(%(until)s, due)""",
        known.bind(kind=kind, since=since, until=until),
    )


async def scores(known: Knowledge) -> Page[Calibration]:
    rows = await known.db.tuples(
        _Scored,
        """SELECT coalesce((SELECT model FROM ticks WHERE id = tick), by), probability, outcome = 'true'
           FROM items
           WHERE cortex = %(cortex)s AND closed <= %(position)s AND kind = 'prediction'
           AND outcome <> 'void'""",
        known.bind(),
    )
    by_model = defaultdict(list)
    for model, probability, happened in rows:
        by_model[model].append((probability, happened))
    return Page(items=[calibration(model, by_model[model]) for model in sorted(by_model)])


async def pending(known: Knowledge, most: int) -> list[Pending]:
    """What waited to be delivered at the position, oldest first."""
    return await known.db.tuples(
        Pending,
        """SELECT split_part(id, '@', 1), kind, length, coalesce((
                   SELECT (delivery ->> 'end')::int FROM links l JOIN ticks t ON t.id = l.dependent,
                          jsonb_array_elements(t.view -> 'deliveries') delivery
                   WHERE i.cursor > 0 AND l.premise = about AND delivery ->> 'id' = about
                     AND l.position BETWEEN i.position AND %(position)s
                   ORDER BY l.position DESC LIMIT 1), first_cursor), attempts
           FROM ((SELECT * FROM inbox WHERE cortex = %(cortex)s AND state = 'waiting'
                  AND position <= %(position)s ORDER BY position, ordinal LIMIT %(most)s)
                 UNION ALL
                 SELECT * FROM inbox WHERE cortex = %(cortex)s AND (done > %(position)s OR state = 'parked')
                 AND position <= %(position)s AND coalesce(parked > %(position)s, true)) i
           ORDER BY position, ordinal, id LIMIT %(most)s""",
        known.bind(most=most),
    )


async def state(known: Knowledge) -> WorkingState:
    most = MOST_IN_STATE.limit
    found, waiting = await _items(known, "state <> 'closed'", MOST_IN_STATE), await pending(known, most + 1)
    names = await known.db.mapping(
        str, str, "SELECT id, name FROM signals WHERE id = ANY(%s)", [[each.id for each in waiting]]
    )
    tick = await last_tick(known)
    return WorkingState(
        position=known.position,
        settings=await known.settings_at(known.position),
        last_tick=tick.id if tick else None,
        items=found[:most],
        cursors=[
            Cursor(id=names.get(each.id) or each.id, delivered=each.cursor, length=each.length)
            for each in waiting[:most]
        ],
        parked=await known.db.column(
            """SELECT coalesce((SELECT name FROM signals WHERE id = about), split_part(id, '@', 1)) FROM inbox
               WHERE cortex = %(cortex)s AND (state = 'parked' OR done > %(position)s)
               AND parked <= %(position)s
               ORDER BY position, ordinal LIMIT %(most)s""",
            known.bind(most=most),
        ),
        truncated=max(len(found), len(waiting)) > most,
    )


async def difference(known: Knowledge, since: int) -> StateChange:
    before, after = await known.settings_at(since), await known.settings_at(known.position)
    lists = {
        "opened": "position > %(since)s",
        "accepted": "accepted > position AND accepted > %(since)s AND accepted <= %(position)s",
        "closed": "closed > %(since)s AND state = 'closed'",
    }
    found: dict[str, Any] = {
        name: await _items(known, which, MOST_IN_STATE, since=since) for name, which in lists.items()
    }
    found["delivered"] = await known.db.all(
        Cursor,
        """SELECT coalesce(s.name, s.id) AS id, max((delivery ->> 'end')::int) AS delivered, s.length
           FROM ticks t, jsonb_array_elements(t.view -> 'deliveries') delivery
           JOIN signals s ON s.id = delivery ->> 'id'
           WHERE t.cortex = %(cortex)s AND t.position > %(since)s AND t.position <= %(position)s
           GROUP BY s.id ORDER BY s.position, s.received_at LIMIT %(limit)s""",
        known.bind(since=since, **MOST_IN_STATE.bind()),
    )
    return StateChange(
        since=since,
        position=known.position,
        settings={
            name: (before.get(name), value) for name, value in after.items() if before.get(name) != value
        },
        truncated=any(len(each) > MOST_IN_STATE.limit for each in found.values()),
        **{name: each[: MOST_IN_STATE.limit] for name, each in found.items()},
    )


async def open_twin(known: Knowledge, kind: str, content: ItemContent, due: datetime | None) -> str | None:
    twin: str | None = await known.db.value(
        """SELECT id FROM items WHERE cortex = %(cortex)s AND (closed IS NULL OR closed > %(position)s)
           AND position <= %(position)s AND kind = %(kind)s AND details = %(details)s::jsonb
           AND (text = %(text)s OR kind = 'merge') AND due IS NOT DISTINCT FROM %(due)s""",
        known.bind(kind=kind, text=content.text, due=due, details=canonical(content.details)),
    )
    return twin
