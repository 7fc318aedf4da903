"""What search is tuned on: the hits that people marked, and the claims that ticks cited."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from aura.store.knowledge import Knowledge

MOST_EXAMPLES = 300  # of each sort, the latest

# The last word on each hit counts.
_MARKS = f"""
SELECT query, max(position) AS position,
       (SELECT recorded_at FROM commits
        WHERE cortex = %(cortex)s AND position = max(marks.position)) AS moment,
       jsonb_object_agg(hit, useful ORDER BY position) AS verdicts
FROM marks WHERE cortex = %(cortex)s AND position <= %(position)s AND query IS NOT NULL
GROUP BY query ORDER BY 2 DESC LIMIT {MOST_EXAMPLES}
"""

_CITATIONS = f"""
SELECT view, cited FROM ticks t, LATERAL (
    SELECT array_agg(DISTINCT premise) FROM links
    WHERE dependent = ANY(t.accepted) AND relation IN ('rests_on', 'settled_by') AND slot IS NOT NULL
) c(cited)
WHERE cortex = %(cortex)s AND position <= %(position)s AND cited IS NOT NULL
ORDER BY position DESC LIMIT {MOST_EXAMPLES}
"""


class Occasion(NamedTuple):
    """A query, and whether each hit was of use."""

    query: str
    position: int
    moment: datetime
    verdicts: Mapping[str, bool]


class Citation(NamedTuple):
    view: dict[str, Any]
    cited: list[str]


async def marked(known: Knowledge) -> list[Occasion]:
    return await known.db.all(Occasion, _MARKS, known.bind())


async def citations(known: Knowledge) -> list[Citation]:
    return await known.db.all(Citation, _CITATIONS, known.bind())


async def weights_changed_at(known: Knowledge) -> int:
    return await known.db.value("SELECT max(position) FROM weights WHERE cortex = %s", [known.cortex]) or 0
