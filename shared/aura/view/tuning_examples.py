"""Examples to tune on: what people marked, and what ticks cited, each searched again as of its time."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from aura.domain.events.mind import ViewRecord
from aura.search.channels import findings
from aura.search.search import MAX_QUERY_CHARACTERS, opened
from aura.search.weight_tuning import Example, example
from aura.store.knowledge import Knowledge
from aura.view.blocks import passage_of
from aura.view.builder import query_of

MOST_EXAMPLES = 300  # of each sort, the latest
CANDIDATES = 50

# The last word on each hit counts.
_MARKS = f"""
SELECT query, max(position), (SELECT recorded_at FROM commits WHERE position = max(marks.position)),
       jsonb_object_agg(hit, useful ORDER BY position)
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


class _Occasion(NamedTuple):
    query: str
    position: int
    moment: datetime
    verdicts: Mapping[str, bool]


async def examples(known: Knowledge) -> list[Example]:
    """The oldest first. One whose hits no channel finds is left out, since no weights could help it."""
    occasions = [_Occasion(*row) for row in await known.db.rows(_MARKS, known.bind())]
    for view, cited in await known.db.rows(_CITATIONS, known.bind()):
        record = ViewRecord(**view)
        passages = [await passage_of(known, each) for each in record.deliveries if each.end]
        query = query_of([each for each in passages if each])
        occasions.append(_Occasion(query, record.position, record.at, dict.fromkeys(cited, True)))
    made = []
    for query, position, moment, verdicts in sorted(occasions, key=lambda each: each.position):
        then = await known.as_seen(position, moment)
        found = await opened(
            then, (await findings(then, query[:MAX_QUERY_CHARACTERS], CANDIDATES)).candidates
        )
        if rows := {row: verdicts[each.id] for row, each in enumerate(found) if each.id in verdicts}:
            made.append(example(position, [each.parts for each in found], rows))
    return made
