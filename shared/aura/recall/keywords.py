"""BM25 over passages, aware of their speaker, their date and their neighbours."""

from collections.abc import Sequence

from aura.domain.answers import Hit
from aura.domain.periods import Period
from aura.store.knowledge import Knowledge

K1, B = 1.2, 0.75
# An answer often shares no word with the question, and the turn before it does.
NEIGHBOUR_SHARE = 0.4
CANDIDATES = 100

_WORDS = "translate(%(query)s, 'ёЁ', 'еЕ')"
ANY_WORD = f"replace(plainto_tsquery('russian', {_WORDS})::text, ' & ', ' | ')::tsquery"

# A passage speaks of the time since it was written, and of any earlier time that a claim in it covers.
_SPEAKS_OF_THE_MOMENT = """(p.said_at <= %(moment)s OR EXISTS (
    SELECT FROM claims WHERE signal = p.signal AND position <= %(position)s
    AND valid_from <= %(moment)s AND valid_to > %(moment)s))"""

# Counts are taken as of the position, so that later text changes no past ranking. Having been written in
# the period asked about counts as one more word.
_SCORES = f"""
WITH known AS NOT MATERIALIZED (
    SELECT * FROM passages WHERE cortex = %(cortex)s AND position <= %(position)s
), corpus AS (
    SELECT count(*) AS total, greatest(avg(size), 1) AS usual FROM known
), matches AS MATERIALIZED (
    SELECT signal, start, said_at, size, lexeme, cardinality(positions) AS often
    FROM known, unnest(ts_filter(
        setweight(words, 'A', (SELECT tsvector_to_array(to_tsvector('russian', {_WORDS})))), '{{a}}'))
    WHERE words @@ (SELECT {ANY_WORD})
    UNION ALL
    SELECT signal, start, said_at, NULL, '', 1
    FROM unnest(%(starts)s::timestamptz[], %(ends)s::timestamptz[]) asked(since, until)
    JOIN known ON said_at >= since AND said_at < until
), rarity AS (
    SELECT lexeme, ln(1 + (total - least(count(*), total) + 0.5) / (count(*) + 0.5)) AS weight
    FROM matches, corpus GROUP BY lexeme, total
)
SELECT signal, start, sum(
    weight * often * ({K1} + 1) / (often + {K1} * (1 - {B} + {B} * coalesce(size, usual) / usual)))::float
FROM matches p JOIN rarity USING (lexeme), corpus WHERE {_SPEAKS_OF_THE_MOMENT}
GROUP BY 1, 2 ORDER BY 3 DESC, max(said_at) DESC, 1, 2 LIMIT %(most)s
"""

# Within a thread, or else within the passage's own signal.
_NEIGHBOURS = f"""
SELECT own.signal, own.start, p.signal, p.start
FROM unnest(%(signals)s::text[], %(starts)s::int[]) asked(signal, start)
JOIN passages own USING (signal, start), LATERAL (
    (SELECT * FROM passages WHERE run = own.run AND position <= %(position)s
     AND (received_at, start) < (own.received_at, own.start) ORDER BY received_at DESC, start DESC LIMIT 1)
    UNION ALL
    (SELECT * FROM passages WHERE run = own.run AND position <= %(position)s
     AND (received_at, start) > (own.received_at, own.start) ORDER BY received_at, start LIMIT 1)
) p WHERE {_SPEAKS_OF_THE_MOMENT}
"""

_HITS = """
SELECT 'passage' AS kind, signal || ':' || start AS id, s.name AS signal, p.text, score
FROM unnest(%s::text[], %s::int[], %s::float[]) WITH ORDINALITY best(signal, start, score, place)
JOIN passages p USING (signal, start) JOIN signals s ON s.id = signal ORDER BY place
"""


async def passages(known: Knowledge, words: str, periods: Sequence[Period], k: int) -> list[Hit]:
    asked = known.bind(query=words, moment=known.valid_at, most=max(k, CANDIDATES))
    rows = await known.db.rows(
        _SCORES, asked | {"starts": [each.start for each in periods], "ends": [each.end for each in periods]}
    )
    own = {(signal, start): score for signal, start, score in rows}
    beside: dict[tuple[str, int], float] = {}
    for *source, signal, start in await known.db.rows(
        _NEIGHBOURS, asked | {"signals": [each[0] for each in own], "starts": [each[1] for each in own]}
    ):
        beside[signal, start] = max(beside.get((signal, start), 0), own[tuple(source)])
    scores = {
        each: own.get(each, 0) + NEIGHBOUR_SHARE * beside.get(each, 0) for each in (*own, *sorted(beside))
    }
    best = sorted(scores, key=lambda each: -round(scores[each], 9))[:k]
    return await known.db.all(
        Hit, _HITS, [[each[0] for each in best], [each[1] for each in best], [scores[each] for each in best]]
    )
