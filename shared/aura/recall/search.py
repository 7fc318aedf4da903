"""Keyword search over passages and claims, stemmed for Russian and English."""

from datetime import timedelta

from aura.domain.answers import Hit, Hits
from aura.domain.dates import parse_deadline, parse_moment
from aura.domain.periods import Period, joined
from aura.domain.phrasing import claim_line
from aura.domain.spans import find_dates
from aura.recall.keywords import ANY_WORD, passages
from aura.store.knowledge import Knowledge
from aura.store.queries.beliefs import believed
from aura.store.queries.claims import claims_by_id

MAX_QUERY_CHARACTERS = 2000
CLAIMS_TRIED_FOR_EACH_HIT = 10

_CLAIMS = f"""
SELECT id, ts_rank(words, query, 1) AS score FROM claims, (SELECT {ANY_WORD}) asked(query)
WHERE mode <> 'echo' AND words @@ query AND cortex = %(cortex)s AND position <= %(position)s
AND coalesce(retracted > %(position)s, true)
  AND valid_from <= %(moment)s AND valid_to > %(moment)s
ORDER BY score DESC, stated_at DESC, id LIMIT %(k)s
"""


async def search(known: Knowledge, query: str, k: int, kind: str | None = None) -> Hits:
    """Scores run up to 1 for the best passage, and likewise for the best claim."""
    query = query[:MAX_QUERY_CHARACTERS]
    days = {day.text for _, day in find_dates(query, known.valid_at, known.zone)}
    periods = [
        Period(parse_moment(day, known.zone)[0], parse_deadline(day, known.zone) + timedelta(seconds=1))
        for day in sorted(days)
    ]
    found = [] if kind == "claim" else await passages(known, query, joined(periods), k)
    hits = [hit.model_copy(update={"score": round(hit.score / found[0].score, 6)}) for hit in found]
    if kind != "passage":
        scores = dict(
            await known.db.rows(
                _CLAIMS, known.bind(query=query, moment=known.valid_at, k=k * CLAIMS_TRIED_FOR_EACH_HIT)
            )
        )
        for claim in (await claims_by_id(known, await _believed(known, list(scores), k))).values():
            signal = claim.evidence[0].signal if claim.evidence else None
            hits.append(
                Hit(
                    kind="claim",
                    id=claim.id,
                    signal=signal,
                    text=claim_line(claim, known.zone),
                    score=round(scores[claim.id] / (max(scores.values()) or 1), 6),
                )
            )
    return Hits(items=sorted(hits, key=lambda hit: -hit.score)[:k], dates=sorted(days))


async def _believed(known: Knowledge, claims: list[str], k: int) -> list[str]:
    placed, words, kept = await known.placed(claims), {}, []
    for claim in claims:
        matter = await known.matter_of(placed[claim])
        if matter not in words:
            words[matter] = {word.id for word in (await believed(known, matter)).words}
        if claim in words[matter]:
            kept.append(claim)
            if len(kept) == k:
                break
    return kept
