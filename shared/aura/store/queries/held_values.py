"""A belief's values over time: the register's rows if they still stand, or else from the claims."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from aura.domain.knowledge.periods import ALWAYS, BEGINNING, FOREVER, Period
from aura.domain.knowledge.timelines import Held
from aura.store.cells import select_near, standings_of
from aura.store.knowledge import Knowledge
from aura.store.reality import Matter
from aura.store.schema import is_current

RECENT_RUNS = 200  # a read from further back than so many runs of the fold uses the claims

_OWN = "entity = %(entity)s AND predicate || '' = %(predicate)s"
# One statement, so that the rows and the news of their change are of the same moment.
_ROWS = f"""
SELECT stale, valid_from, valid_to, key, negated, disputed, claims FROM (
    SELECT count(*) = {RECENT_RUNS}
        OR coalesce(bool_or(predicate = %(predicate)s AND entities && %(mentions)s::text[]), false) AS stale
    FROM (SELECT * FROM cell_runs WHERE cortex = %(cortex)s AND position > %(position)s
          ORDER BY position LIMIT {RECENT_RUNS}) since
) runs LEFT JOIN LATERAL ({{}}) c ON true
"""
_WITHIN = f"""SELECT valid_from, valid_to, key, negated, disputed, claims FROM cells
WHERE NOT stale AND {_OWN} AND valid_to > %(start)s AND valid_from < %(end)s"""
_WITH_CLAIM = f"{_WITHIN} AND %(claim)s = ANY(claims)"
_FIRST = "ORDER BY valid_to, key, negated LIMIT %(most)s"
_IN_ORDER = _ROWS.format(f"{select_near(_WITHIN, _FIRST)} {_FIRST}")
_OF_CLAIM = _ROWS.format(select_near(_WITH_CLAIM, "ORDER BY valid_to LIMIT 1") + " LIMIT 1")
_OF_ENTITY = _ROWS.format(
    _WITH_CLAIM.replace("predicate || ''", "predicate") + " AND starts_with(key, 'ent_') AND key = %(key)s"
)
_AROUND = f"""
SELECT coalesce((SELECT valid_to FROM cells WHERE {_OWN} AND valid_to <= %(moment)s
                 ORDER BY valid_to DESC OFFSET %(before)s LIMIT 1), %(beginning)s),
       coalesce((SELECT valid_to FROM cells WHERE {_OWN} AND valid_to > %(moment)s
                 ORDER BY valid_to OFFSET %(after)s LIMIT 1), %(forever)s)
"""


class _Row(NamedTuple):
    stale: bool
    start: datetime | None  # none where there is no row
    end: datetime
    key: str
    negated: bool
    disputed: bool
    claims: list[str]


async def register_is_built(known: Knowledge) -> bool:
    """False while the replay of an upgrade runs."""
    known.aids.register_is_built = known.aids.register_is_built or await is_current(known.db)
    return known.aids.register_is_built


def _bound(known: Knowledge, matter: Matter, **more: Any) -> dict[str, Any]:
    mentions = list(matter.mentions)
    return known.bind(entity=mentions[0], mentions=mentions, predicate=matter.predicate, **more)


async def _stored(
    known: Knowledge, matter: Matter, window: Period, sql: str, **more: Any
) -> list[Held] | None:
    if matter.mode != "stated" or not await register_is_built(known):
        return None
    rows = await known.db.tuples(_Row, sql, _bound(known, matter, start=window.start, end=window.end, **more))
    return None if rows[0].stale else [Held._make(row[1:]) for row in rows if row.start]


async def _worked_out(known: Knowledge, matter: Matter, window: Period) -> list[Held]:
    ledger, declared = await known.ledger(matter, window), await known.declaration(matter.predicate)
    rows = [
        Held(*period, each.key, each.negated, each.disputed, list(each.claims))
        for period, each in standings_of(ledger, declared, window)
    ]
    return sorted(rows, key=lambda row: (row.end, row.key, row.negated))


async def within(known: Knowledge, matter: Matter, window: Period) -> list[Held]:
    """What a row says of the time outside the window may be cut off."""
    stored = await _stored(known, matter, window, _IN_ORDER, most=None)
    return await _worked_out(known, matter, window) if stored is None else stored


async def at_valid_time(known: Knowledge, matter: Matter, most: int | None = None) -> list[Held]:
    """With `most`, the first ones of an order that is fixed for the read's position."""
    now = Period.at(known.valid_at)
    if (stored := await _stored(known, matter, now, _IN_ORDER, most=most)) is not None:
        return stored
    rows = await _worked_out(known, matter, now)
    if most is None or len(rows) < 2:
        return rows
    uncut = await _worked_out(known, matter, Period(now.start, FOREVER))  # the order goes by their ends
    return [row for row in uncut if row.start == now.start][:most]


async def agreeing_with(
    known: Knowledge, matter: Matter, moment: datetime, claim: str, entity: str | None
) -> Sequence[str] | None:
    """The claims that stand for the same value, none if this one does not, or None if no row can say."""
    sql = _OF_ENTITY if entity else _OF_CLAIM
    rows = await _stored(known, matter, Period.at(moment), sql, claim=claim, key=entity)
    return None if rows is None else [each for row in rows for each in row.claims]


async def around(known: Knowledge, matter: Matter, moment: datetime, before: int, after: int) -> Period:
    """A window that holds about so many rows. Any would do, so the rows of today serve for the past too."""
    if matter.mode != "stated":
        return ALWAYS
    (window,) = await known.db.tuples(
        Period,
        _AROUND,
        _bound(
            known, matter, moment=moment, before=before, after=after, beginning=BEGINNING, forever=FOREVER
        ),
    )
    return window
