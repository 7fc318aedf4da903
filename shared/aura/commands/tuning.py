"""Marks on hits, and the loop that fits, checks, approves and rolls back the ranking's weights."""

import asyncio
from collections.abc import Sequence

from aura.api import Ranking, Tuning, Written
from aura.commands.citations import sources_of
from aura.core import Core
from aura.domain.charter import CharterState
from aura.domain.events.base import CHARTER, FACTS
from aura.domain.events.recall import HitMarked, Query, WeightsProposed
from aura.domain.names import fresh_id
from aura.domain.ranking import Weights
from aura.errors import NotFound
from aura.search.weight_tuning import Example, clearly_better, fitted, qualities
from aura.store.queries import feedback, passages
from aura.view.tuning_examples import examples

LEAST_EXAMPLES = 20
HELD_OUT_SHARE = 0.3
LEAST_TO_NOTICE = 5


async def mark(core: Core, cortex: str, query: str, hit: str, useful: bool, by: str) -> Written:
    known = await core.latest(cortex)
    sources = sources_of([each for each in (await known.placed([hit])).values() if not each.erased]) or tuple(
        await passages.signals_with(known, hit)
    )
    if not sources:
        raise NotFound(f"there is no passage or claim {hit[:80]!a} in cortex {cortex}; give a hit's `id`")
    event = HitMarked(id=hit, useful=useful, by=by, content=Query(query=query), sources=sources)
    return Written(id=hit, position=await core.writer.append(cortex, FACTS, [event]))


def _succession(charter: CharterState) -> list[Weights]:
    """The last are in force."""
    return [Weights(), *(each.weights for each in charter.approved_weights)]


async def ranking(core: Core, cortex: str) -> Ranking:
    charter = await core.charter(cortex)
    proposed = [each for each in charter.proposed_weights.values() if each.replaces == charter.weights_id]
    return Ranking(
        id=charter.weights_id,
        weights=_succession(charter)[-1].model_dump(),
        proposed={each.id: each.weights.model_dump() for each in proposed},
    )


def _degraded(succession: Sequence[Weights], since: Sequence[Example]) -> bool:
    if len(succession) < 2 or len(since) < LEAST_TO_NOTICE:
        return False
    return clearly_better(qualities(succession[-2], since), qualities(succession[-1], since))


async def tune(core: Core, cortex: str, by: str) -> Tuning:
    known, charter = await core.latest(cortex), await core.charter(cortex)
    history, succession = await examples(known), _succession(charter)
    changed = await feedback.weights_changed_at(known)
    degraded = _degraded(succession, [each for each in history if each.position > changed])
    warning = (
        "The weights in force do worse than the ones before; `aura tune --rollback` restores those. "
        * degraded
    )
    report = Tuning(
        verdict="too_little_history",
        examples=len(history),
        degraded=degraded,
        advice=f"{warning}Tuning needs {LEAST_EXAMPLES} marked queries, or ticks that cited claims.",
        position=known.position,
    )
    if len(history) < LEAST_EXAMPLES:
        return report
    split = round(len(history) * (1 - HELD_OUT_SHARE))
    weights = await asyncio.to_thread(fitted, succession[-1], history[:split])
    old, new = (qualities(each, history[split:]) for each in (succession[-1], weights))
    report.held_out = len(history) - split
    report.quality_in_force, report.quality_fitted = round(float(old.mean()), 4), round(float(new.mean()), 4)
    if not clearly_better(new, old):
        report.verdict, report.advice = "no_gain", f"{warning}Fitted weights do no better on later history."
        return report
    event = WeightsProposed(
        id=fresh_id("wgt"),
        weights=weights,
        replaces=charter.weights_id,
        examples=len(history),
        held_out=(report.quality_in_force, report.quality_fitted),
        by=by,
    )
    report.position = await core.charters.change(cortex, CHARTER, lambda charter: charter.record(event))
    report.verdict, report.id, report.weights = "proposed", event.id, weights.model_dump()
    report.advice = f"{warning}Nothing has changed yet; `aura tune --approve {event.id}` applies them."
    return report


async def approve(core: Core, cortex: str, id: str, by: str) -> Written:
    await core.charter(cortex)
    position = await core.charters.change(cortex, CHARTER, lambda charter: charter.approve_weights(id, by))
    return Written(id=id, position=position)


async def roll_back(core: Core, cortex: str, reason: str, by: str) -> Written:
    id = (await core.charter(cortex)).weights_id
    position = await core.charters.change(
        cortex, CHARTER, lambda charter: charter.roll_weights_back(reason, by)
    )
    return Written(id=id, position=position)
