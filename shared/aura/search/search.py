"""The one search over passages and claims, behind `/search`, the view and `ask`."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from aura.api import Hit, Hits
from aura.domain.encoders import Reranker
from aura.domain.knowledge.claim_text import claim_line
from aura.domain.ranking import Weights
from aura.language.terms import is_latin
from aura.language.token_estimate import tokens_in
from aura.search.channels import Candidate, HitKind, findings
from aura.store.knowledge import Knowledge
from aura.store.queries.claims import claims_by_id
from aura.store.queries.passages import numbered

MAX_QUERY_CHARACTERS = 2000
RERANKED = 30
RERANKER_SHARE = 0.5

_AHEAD = "The query names a later date than valid_at. For the claims of that date, give it as valid_at."


class OpenedHit(NamedTuple):
    kind: HitKind
    id: str
    signal: str | None
    text: str
    speaker: str | None
    said_at: datetime
    parts: dict[str, float]
    unconfirmed: bool


async def search(
    known: Knowledge,
    query: str,
    k: int,
    kind: HitKind | None = None,
    *,
    without: Collection[str] = (),
    budget: int | None = None,
) -> Hits:
    """`without` names channels, or 'reranker'. With a `budget`, the best hits whose texts fit in it."""
    query = query[:MAX_QUERY_CHARACTERS]
    reranking = known.aids.reranker.is_set and "reranker" not in without
    outcome = await findings(known, query, max(k, RERANKED) if reranking else k, kind, without)
    found, weights = await opened(known, outcome.candidates), outcome.weights
    for each in found:
        each.parts["similarity"] = round(weights.similarity(each.parts), 6)
    notices = [outcome.vectors.notice, _AHEAD * outcome.ahead]
    if reranking and found:
        if reranker := await known.aids.reranker.get():
            found = await _reranked(known, reranker, query, found, weights)
        else:
            notices.append(f"{known.aids.reranker.problem}. This search went without it.")
    hits, tokens = list[Hit](), 0
    for each in found:
        cost = tokens_in(each.text) if budget else 0
        if len(hits) < k and tokens + cost <= (budget or 0):
            hits.append(Hit(**each._asdict(), score=round(weights.score(each.parts), 6)))
            tokens += cost
    return Hits(
        items=hits,
        dates=outcome.dates,
        unembedded=outcome.vectors.unembedded,
        notices=list(filter(None, notices)),
        tokens=tokens if budget else None,
    )


async def opened(known: Knowledge, candidates: Sequence[Candidate]) -> list[OpenedHit]:
    """The candidates with their texts, less any that were erased meanwhile."""
    numbers = [key for key, _ in candidates if isinstance(key, int)]
    passages = await numbered(known, numbers)
    claims = await claims_by_id(known, (key for key, _ in candidates if isinstance(key, str)))
    found = []
    for key, parts in candidates:
        if isinstance(key, int) and key in passages:
            found.append(OpenedHit._make(["passage", *passages[key][1:], parts, False]))
        elif claim := claims.get(str(key)):
            signal = claim.evidence[0].signal if claim.evidence else None
            line = claim_line(claim, known.zone)
            found.append(
                OpenedHit(
                    "claim",
                    claim.id,
                    signal,
                    line,
                    claim.speaker,
                    claim.stated_at,
                    parts,
                    "unconfirmed" in claim.flags,
                )
            )
    return found


async def _reranked(
    known: Knowledge, reranker: Reranker, query: str, found: list[OpenedHit], weights: Weights
) -> list[OpenedHit]:
    """The model's order is blended with the channels', among the hits whose language it knows."""
    places = [
        place
        for place, each in enumerate(found[:RERANKED])
        if reranker.multilingual or (is_latin(query) and is_latin(each.text))
    ]
    judged = [found[place] for place in places]
    if len(judged) < 2:
        return found
    texts = [
        f"{each.said_at.astimezone(known.zone):%d %B %Y}. "
        f"{each.speaker + ': ' if each.speaker else ''}{each.text}"
        for each in judged
    ]
    logits, similarities = await reranker.logits(query, texts), [each.parts["similarity"] for each in judged]
    low, span = min(similarities), max(similarities) - min(similarities)
    for each, logit in zip(judged, logits, strict=True):
        each.parts["reranker"] = round((logit - min(logits)) / (max(logits) - min(logits) or 1), 4)
        # On the scale of these hits' own similarities, so that none falls behind one that was not judged.
        its_view = low + max(span, 0.01) * each.parts["reranker"]
        blend = (1 - RERANKER_SHARE) * each.parts["similarity"] + RERANKER_SHARE * its_view
        each.parts["similarity"] = round(blend, 6)
    return sorted(found, key=lambda each: -weights.score(each.parts))
