"""What a person needs beside a hit: where it stands, which of its words matched, and what is in doubt."""

import re
from collections.abc import Set
from functools import lru_cache

from aura.api import Claim, Hit, Hits
from aura.domain.knowledge.claim_status import flags
from aura.domain.knowledge.origins import origin_label
from aura.language.terms import terms
from aura.store.knowledge import Knowledge
from aura.store.queries.claims import claims_by_id
from aura.store.queries.files import place_of
from aura.store.queries.passage_sources import PassageSource, passage_sources

_WORD = re.compile(r"[\w\u0300-\u036f]+(?:[-/.,'&][\w\u0300-\u036f]+)*")
_NUMBER_IN_GROUPS = re.compile(r"(?<![\d.,])\d{1,3}(?:[ \u00a0\u202f]\d{3})+(?!\d)")


@lru_cache(maxsize=20_000)
def _terms_of(word: str) -> tuple[str, ...]:
    return tuple(terms(word))


def matched_words(text: str, sought: Set[str]) -> list[tuple[int, int]]:
    """The start and end of each word that has one of the terms, in order and never overlapping."""
    numbers = [each.span() for each in _NUMBER_IN_GROUPS.finditer(text) if "".join(each[0].split()) in sought]
    words = [each.span() for each in _WORD.finditer(text) if not sought.isdisjoint(_terms_of(each[0]))]
    found: list[tuple[int, int]] = []
    for start, end in sorted([*numbers, *words]):
        if found and start < found[-1][1]:
            found[-1] = found[-1][0], max(end, found[-1][1])
        else:
            found.append((start, end))
    return found


async def detailed(known: Knowledge, query: str, hits: Hits) -> Hits:
    claims = await claims_by_id(known, (hit.id for hit in hits.items if hit.kind == "claim"))
    passages = await passage_sources(known, [hit.id for hit in hits.items if hit.kind == "passage"])
    sought = set(terms(query))
    for hit in hits.items:
        hit.matches = matched_words(hit.text, sought)
        if claim := claims.get(hit.id):
            await _fill_from_claim(known, hit, claim)
        elif source := passages.get(hit.id):
            _fill_from_passage(hit, source)
    return hits


async def _fill_from_claim(known: Knowledge, hit: Hit, claim: Claim) -> None:
    hit.origin_label, hit.said_at = claim.origin_label, claim.said_at or claim.stated_at
    hit.place = claim.evidence[0].place if claim.evidence else None
    # Search gives only claims that were believed at the time asked about, whatever has followed them since.
    disputed = "disputed" in flags(await known.troubles_of(claim.id))
    hit.flags = [*["disputed"] * disputed, *claim.flags]


def _fill_from_passage(hit: Hit, source: PassageSource) -> None:
    """A passage may run over the end of a page, so its place is that of its first match."""
    first = hit.matches[0][0] if hit.matches else 0
    lines_above = 0 if source.lines_above is None else source.lines_above + hit.text.count("\n", 0, first)
    hit.start, hit.place = source.start, place_of(source.location, source.start + first, lines_above)
    hit.origin_label = origin_label(source.origin, hit.speaker, hit.place, source.sent_by)
    hit.flags = ["disputed"] * source.disputed
