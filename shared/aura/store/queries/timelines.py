"""Timelines, a page at a time. A cursor names the moment at which its page starts."""

from collections.abc import Iterable
from datetime import datetime

from aura.api import Page, Stretch
from aura.domain.knowledge.periods import ALWAYS, BEGINNING, FOREVER, INSTANT, Period
from aura.domain.knowledge.timelines import Answer, each_value, stretches
from aura.errors import Invalid
from aura.store.knowledge import Knowledge
from aura.store.queries import held_values
from aura.store.queries.beliefs import claims_of, sides
from aura.store.queries.claim_starts import fill_starts
from aura.store.queries.paging import Slice
from aura.store.reality import Matter

MOST_CLAIMS = 2000  # on a page, unless its first stretch has more


def _page(answers: Iterable[Answer], limit: int) -> tuple[list[Answer], Answer | None]:
    """Those that fit, and the first that does not."""
    taken: list[Answer] = []
    claims = 0
    for answer in answers:
        claims += sum(len(row.claims) for row in answer[1])
        if len(taken) == limit or (taken and claims > MOST_CLAIMS):
            return taken, answer
        taken.append(answer)
    return taken, None


async def _shown(known: Knowledge, matter: Matter, answers: list[Answer]) -> list[Stretch]:
    claims = await claims_of(known, (row for _, held in answers for row in held))
    await fill_starts(known, matter, (row for _, held in answers for row in held), claims)
    return [
        Stretch.model_validate({"start": period.start, "end": period.until, **sides(held, claims)})
        for period, held in answers
    ]


async def timeline(known: Knowledge, matter: Matter, part: Slice) -> Page[Stretch]:
    if part.offset >= (FOREVER - BEGINNING) // INSTANT:
        raise Invalid("cursor: is not one that a list gave as its `next`")
    start, rows = BEGINNING + part.offset * INSTANT, part.limit + 1
    while True:
        window = Period(start, (await held_values.around(known, matter, start, 0, rows)).end)
        answers, following = _page(
            stretches(await held_values.within(known, matter, window), window), part.limit
        )
        if following or window.open_ended:
            cursor = following and f"{known.position}.{(following[0].start - BEGINNING) // INSTANT}"
            return Page(items=await _shown(known, matter, answers), next=cursor)
        rows *= 4


async def stretch_at(known: Knowledge, matter: Matter, moment: datetime) -> Page[Stretch]:
    rows = 2
    while True:
        window = await held_values.around(known, matter, moment, rows, rows)
        all_near = stretches(await held_values.within(known, matter, window), window)
        answers = [each for each in all_near if each[0].holds(moment)]
        cut_at = set(window) - set(ALWAYS)
        if not any(cut_at.intersection(period) for period, _ in answers):
            return Page(items=await _shown(known, matter, answers))
        rows *= 4


async def values(known: Knowledge, matter: Matter, part: Slice, moment: datetime | None) -> Page[Stretch]:
    """An item for each value, so that the reply grows with the claims and not with their square."""
    joined = each_value(await held_values.within(known, matter, ALWAYS))
    asked = [each for each in joined if moment is None or each[0].holds(moment)]
    answers, following = _page(asked[part.offset :], part.limit)
    cursor = following and f"{known.position}.{part.offset + len(answers)}"
    return Page(items=await _shown(known, matter, answers), next=cursor)
