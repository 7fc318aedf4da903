"""Keyword search over passages and claims, stemmed for Russian and English."""

from aura.domain.answers import Hit, Hits
from aura.domain.phrasing import claim_line
from aura.store.knowledge import Knowledge
from aura.store.queries.beliefs import believed
from aura.store.queries.claims import claims_by_id

MAX_QUERY_CHARACTERS = 2000
CLAIMS_TRIED_FOR_EACH_HIT = 10

_ANY_WORD = (
    "replace(plainto_tsquery('russian', translate(%(query)s, 'ёЁ', 'еЕ'))::text, ' & ', ' | ')::tsquery"
)

# A passage speaks of the time since it was written, and of any earlier time that a claim in it covers.
_PASSAGES = f"""
SELECT 'passage' AS kind, p.signal || ':' || p.start AS id, s.name AS signal, p.text, ts_rank(words,
query, 1) AS score
FROM passages p JOIN signals s ON s.id = p.signal, (SELECT {_ANY_WORD}) asked(query)
WHERE NOT s.echo AND words @@ query AND p.cortex = %(cortex)s AND p.position <= %(position)s AND (
    least(s.occurred_at, s.received_at) <= %(moment)s OR EXISTS (
        SELECT FROM claims WHERE signal = s.id AND position <= %(position)s
        AND valid_from <= %(moment)s AND valid_to > %(moment)s))
ORDER BY score DESC, p.position DESC, id LIMIT %(k)s
"""
_CLAIMS = f"""
SELECT id, ts_rank(words, query, 1) AS score FROM claims, (SELECT {_ANY_WORD}) asked(query)
WHERE mode <> 'echo' AND words @@ query AND cortex = %(cortex)s AND position <= %(position)s
AND coalesce(retracted > %(position)s, true)
  AND valid_from <= %(moment)s AND valid_to > %(moment)s
ORDER BY score DESC, stated_at DESC, id LIMIT %(k)s
"""


async def search(known: Knowledge, query: str, k: int, kind: str | None = None) -> Hits:
    asked = known.bind(query=query[:MAX_QUERY_CHARACTERS], moment=known.valid_at, k=k)
    hits = [] if kind == "claim" else await known.db.all(Hit, _PASSAGES, asked)
    if kind != "passage":
        scores = dict(await known.db.rows(_CLAIMS, asked | {"k": k * CLAIMS_TRIED_FOR_EACH_HIT}))
        for claim in (await claims_by_id(known, await _believed(known, list(scores), k))).values():
            signal = claim.evidence[0].signal if claim.evidence else None
            hits.append(
                Hit(
                    kind="claim",
                    id=claim.id,
                    signal=signal,
                    text=claim_line(claim, known.zone),
                    score=scores[claim.id],
                )
            )
    return Hits(items=sorted(hits, key=lambda hit: -hit.score)[:k])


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
