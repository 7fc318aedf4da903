"""What has happened since a position, and still needs a person."""

from datetime import datetime, timedelta
from typing import NamedTuple

from aura.domain.notices.wording import MAX_DETAILS, Kind, News
from aura.language.text import canonical
from aura.store.knowledge import Knowledge
from aura.store.queries.actions import action
from aura.store.queries.contradictions import contradiction

LONGEST_WARNING = timedelta(hours=1)  # before an approval expires; of a shorter wait, its last quarter

_NEWS = """
WITH fresh AS (
    SELECT name, item ->> 'id' AS id, min(position) AS position FROM journal, jsonb_array_elements(items) item
    WHERE cortex = %(cortex)s AND position > %(since)s AND position <= %(position)s
    AND name IN ('action.awaiting_approval', 'action.expired', 'action.unknown', 'contradiction.opened',
                 'wake.fired')
    GROUP BY 1, 2
), expiring AS (
    SELECT a.id, position FROM actions a JOIN commits USING (cortex, position),
    LATERAL (SELECT expires_at - least((expires_at - recorded_at) / 4, %(warning)s) AS at) warning
    WHERE a.cortex = %(cortex)s AND state = 'awaiting_approval' AND position <= %(position)s
    AND warning.at > %(warned)s AND warning.at <= %(now)s
), news AS (
    SELECT 'expiring' AS kind, * FROM expiring
    UNION ALL
    SELECT replace(state, 'awaiting_', ''), id, fresh.position FROM fresh JOIN actions USING (id)
    WHERE name = 'action.' || state AND id NOT IN (SELECT id FROM expiring)
    UNION ALL
    SELECT 'contradiction', id, position FROM fresh WHERE name = 'contradiction.opened'
    AND EXISTS (SELECT FROM disputes WHERE contradiction = fresh.id AND closed IS NULL)
    UNION ALL
    SELECT 'overdue', id, fresh.position FROM fresh JOIN items USING (id)
    WHERE name = 'wake.fired' AND kind = 'obligation' AND closed IS NULL
)
SELECT kind, array_agg(id ORDER BY position, id) FROM news GROUP BY kind
"""


class _OfKind(NamedTuple):
    kind: Kind
    ids: list[str]


async def news_since(known: Knowledge, since: int, warned: datetime, detailed: bool) -> dict[Kind, News]:
    """`warned` is the time up to which expiring approvals have been named."""
    given = known.bind(since=since, warned=warned, warning=LONGEST_WARNING, now=known.valid_at)
    found: dict[Kind, News] = {}
    for kind, ids in await known.db.tuples(_OfKind, _NEWS, given):
        first = ids[:MAX_DETAILS] if detailed else []
        found[kind] = News(len(ids), [await _detail(known, kind, each) for each in first])
    return found


def _value(value: object) -> str:
    if isinstance(value, dict) and "amount" in value:
        return f"{value['amount']} {value.get('currency') or ''}".strip()
    return value if isinstance(value, str) else canonical(value)


async def _detail(known: Knowledge, kind: Kind, id: str) -> str:
    if kind == "overdue":
        return await known.db.value("SELECT text FROM items WHERE id = %s", [id]) or id
    if kind == "contradiction":
        sides = (await contradiction(known, id)).sides
        said = " / ".join(f"{'not ' * each.negated}{_value(each.value)} ({each.origin})" for each in sides)
        return f"{sides[0].subject}, {sides[0].predicate}: {said}" if sides else id
    found = await action(known, id)
    return f"{found.operation}: {found.reason or id}"
