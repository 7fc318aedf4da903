"""Examples to tune on: what people marked, and what ticks cited, each searched again as of its time."""

from aura.domain.events.mind import ViewRecord
from aura.search.channels import findings
from aura.search.search import MAX_QUERY_CHARACTERS, opened
from aura.search.weight_tuning import Example, example
from aura.store.knowledge import Knowledge
from aura.store.queries import feedback
from aura.view.blocks import passage_of
from aura.view.builder import query_of

CANDIDATES = 50


async def examples(known: Knowledge) -> list[Example]:
    """The oldest first. One whose hits no channel finds is left out, since no weights could help it."""
    occasions = await feedback.marked(known)
    for view, cited in await feedback.citations(known):
        record = ViewRecord(**view)
        passages = [await passage_of(known, each) for each in record.deliveries if each.end]
        query = query_of([each for each in passages if each])
        occasions.append(feedback.Occasion(query, record.position, record.at, dict.fromkeys(cited, True)))
    made = []
    for query, position, moment, verdicts in sorted(occasions, key=lambda each: each.position):
        then = await known.as_seen(position, moment)
        found = await opened(
            then, (await findings(then, query[:MAX_QUERY_CHARACTERS], CANDIDATES)).candidates
        )
        if rows := {row: verdicts[each.id] for row, each in enumerate(found) if each.id in verdicts}:
            made.append(example(position, [each.parts for each in found], rows))
    return made
