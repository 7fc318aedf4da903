"""Runs every channel for a query, and gives the best passages and claims with the parts of their scores."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aura.domain.knowledge.periods import Period
from aura.domain.ranking import CHANNELS, RECENCY_DIGITS, USUAL_IMPORTANCE, Weights, recency
from aura.language.terms import terms
from aura.search import keywords
from aura.search.believed_claims import Standing
from aura.search.pagerank import claims_near
from aura.search.passage_arrays import Corpus, Numbers, Scores, corpus_of
from aura.search.query_dates import dates_in
from aura.search.vectors import Nearness, nearness
from aura.store.knowledge import Knowledge
from aura.store.postings import Field
from aura.store.queries import claim_search
from aura.store.queries.claim_search import FoundClaim

MOST_TERMS = 64
# People tell of a day for some time after it, and seldom before.
TOLD_AFTER_SECONDS, TOLD_BEFORE_SECONDS = 7 * 86_400, 2 * 86_400
VECTOR_SHARE_IN_THREAD = 0.4
CLAIMS_TRIED_FOR_EACH_HIT = 10
NEAREST_WITH_CLAIMS = 10

HitKind = Literal["passage", "claim"]


class Candidate(NamedTuple):
    key: int | str  # a passage's number, or a claim's id
    parts: dict[str, float]


class Findings(NamedTuple):
    candidates: list[Candidate]  # the best first
    weights: Weights
    dates: list[str]
    vectors: Nearness
    ahead: bool  # the query asks about claims of a time after the valid one


async def findings(
    known: Knowledge, query: str, most: int, kind: HitKind | None = None, without: Collection[str] = ()
) -> Findings:
    corpus = await corpus_of(known)
    weights = corpus.shelf.weights
    on = [each for each in CHANNELS if each not in without]
    fields: list[Field] = ["passage", "speaker"] if kind != "claim" else []
    fields += ["claim"] if kind != "passage" and corpus.shelf.claims else []
    near = asyncio.create_task(nearness(known, corpus, query, "vector" in on))
    try:
        await asyncio.sleep(0)  # the model starts on the query while the other channels work
        dates = dates_in(query, known.valid_at, known.zone)
        periods = dates.periods if "date" in on else []
        words = list(dict.fromkeys(terms(query)))[:MOST_TERMS] if "words" in on else []
        lists = await keywords.lists_of(known, words, fields)
        for spelling in dates.spellings:
            keywords.keep_together(lists, [words.index(each) for each in terms(spelling) if each in words])
        standing = Standing(known, periods)
        linked = await claims_near(standing, query) if "graph" in on and corpus.shelf.claims else {}
        matches = keywords.passage_matches(corpus, lists, "neighbours" in on) if kind != "claim" else None
        vectors = await near
    finally:
        near.cancel()
    found = []
    if matches:
        found += _passages(known, corpus, matches, vectors, linked, periods, on, weights, most)
    if "claim" in fields:
        found += await _claims(standing, lists, vectors, linked, on, weights, most)
    found.sort(key=lambda each: -round(weights.score(each.parts), 6))
    ahead = "claim" in fields and len(standing.asked) < len(periods)
    return Findings(found[:most], weights, dates.days, vectors, ahead)


def _best(scores: NDArray[np.floating], most: int) -> Numbers:
    """Places of the highest scores, the highest first, and among equals the latest."""
    places = np.arange(len(scores))
    if len(scores) > most:
        places = np.flatnonzero(scores >= np.partition(scores, -most)[-most])
    return places[np.argsort(scores[places], kind="stable")[::-1][:most]]


def _closeness(times: NDArray[np.float64], periods: Sequence[Period]) -> NDArray[np.float64]:
    gaps = np.full(len(times), np.inf)
    for period in periods:
        early, late = period.start.timestamp() - times, times - period.end.timestamp()
        gaps = np.minimum(gaps, np.maximum(early / TOLD_BEFORE_SECONDS, late / TOLD_AFTER_SECONDS))
    return np.asarray(np.exp(-np.maximum(gaps, 0)))


def _passages(
    known: Knowledge,
    corpus: Corpus,
    matches: keywords.Matches,
    vectors: Nearness,
    linked: Mapping[FoundClaim, float],
    periods: Sequence[Period],
    on: Collection[str],
    weights: Weights,
    most: int,
) -> list[Candidate]:
    columns, graph = corpus.columns, corpus.zeros()
    for claim, rank in linked.items():
        if claim.passage is not None and claim.passage < len(graph) - 1:
            graph[claim.passage] = max(graph[claim.passage], rank)
    keyword = matches.words + matches.neighbours
    matching = (keyword > 0) | (graph > 0) | (vectors.scores is not None and vectors.scores > 0)
    for period in periods:
        matching |= (columns["said_at"] >= period.start.timestamp()) & (
            columns["said_at"] < period.end.timestamp()
        )
    numbers = np.flatnonzero(matching & corpus.allowed)
    times, keyword = columns["said_at"][numbers], keyword[numbers]
    parts = {name: scores[numbers] for name, scores in {**matches._asdict(), "graph": graph}.items()}
    # Where the model cannot speak for a passage, its words do, so it loses nothing to those with vectors.
    parts["vector"] = keyword
    if vectors.scores is not None and vectors.judged is not None:
        parts["vector"] = np.where(vectors.judged[numbers], vectors.scores[numbers], keyword)
    runs, best_in_run = columns["run"][numbers], corpus.zeros()
    np.maximum.at(best_in_run, runs, _with_vector(keyword, parts["vector"]))
    parts |= {"thread": best_in_run[runs], "date": _closeness(times, periods)}
    parts = {name: parts[name] for name in on if name != "vector" or vectors.scores is not None}
    ages = np.maximum(known.valid_at.timestamp() - times, 0)
    parts["recency"] = np.exp(-ages / columns["decay"][numbers]).round(RECENCY_DIGITS)
    parts["importance"] = columns["importance"][numbers]
    best = _best(weights.score(parts), most)
    rows = np.stack([each[best] for each in parts.values()], axis=1).astype(float).round(4).tolist()
    return [
        Candidate(number, dict(zip(parts, row, strict=True)))
        for number, row in zip(numbers[best].tolist(), rows, strict=True)
    ]


def _with_vector(keyword: Scores, vector: Scores) -> Scores:
    return np.asarray((keyword + VECTOR_SHARE_IN_THREAD * vector) / (1 + VECTOR_SHARE_IN_THREAD))


async def _in_force(standing: Standing, scores: Scores, most: int) -> list[FoundClaim]:
    """The best claims by their words. It reads on for as long as those it meets are of other times."""
    numbers, tried = np.flatnonzero(scores), 0
    found: list[FoundClaim] = []
    while len(found) < most and tried < len(numbers):
        further = numbers[_best(scores[numbers], 8 * tried or most)[tried:]]
        found += await claim_search.numbered(
            standing.known, standing.windows, further.tolist(), most - len(found)
        )
        tried += len(further)
    return found


async def _claims(
    standing: Standing,
    lists: keywords.Lists,
    vectors: Nearness,
    linked: Mapping[FoundClaim, float],
    on: Collection[str],
    weights: Weights,
    most: int,
) -> list[Candidate]:
    known = standing.known
    if (latest := await claim_search.last_number(known)) is None:
        return []
    words = keywords.claim_matches(lists, latest + 1)
    found = [*linked, *await _in_force(standing, words, most * CLAIMS_TRIED_FOR_EACH_HIT)]
    if vectors.scores is not None and len(near := np.flatnonzero(vectors.scores)):
        near = near[_best(vectors.scores[near], NEAREST_WITH_CLAIMS)]
        found += await claim_search.quoting(known, standing.windows, near.tolist())

    def parts_of(claim: FoundClaim, dated: bool, age: timedelta) -> dict[str, float]:
        parts = {"words": words[claim.number], "graph": linked.get(claim, 0), "date": dated}
        if vectors.scores is not None and vectors.judged is not None:
            judged = (
                claim.passage is not None
                and claim.passage < len(vectors.judged)
                and vectors.judged[claim.passage]
            )
            parts["vector"] = vectors.scores[claim.passage] if judged else parts["words"]
        parts["thread"] = _with_vector(parts["words"], parts.get("vector", parts["words"]))
        return {name: round(float(parts[name]), 4) for name in on if name in parts} | {
            "recency": recency(age.total_seconds(), claim.kind),
            "importance": USUAL_IMPORTANCE if claim.importance is None else claim.importance,
        }

    def promise(claim: FoundClaim) -> tuple[float, ...]:
        dated = any(each.start < claim.valid_to and each.end > claim.valid_from for each in standing.asked)
        score = weights.score(parts_of(claim, dated, known.valid_at - claim.stated_at))
        return score, claim.valid_from.timestamp(), claim.number

    ordered, kept = sorted(set(found), key=promise, reverse=True), list[Candidate]()
    facts = set[tuple[str, ...]]()
    for place, claim in enumerate(ordered):
        if place % most == 0:
            await known.entities(each.mention for each in ordered[place : place + most])
        fact = ((await known.entity(claim.mention)).id, claim.predicate, claim.mode, claim.value)
        if fact in facts:  # repeats would crowd all else out
            continue
        then = await standing.confirmed(claim, standing.asked)
        if said := then or await standing.confirmed(claim, [standing.now]):
            facts.add(fact)
            kept.append(Candidate(claim.id, parts_of(claim, bool(then), known.valid_at - said)))
            if len(kept) == most:
                break
    return kept
