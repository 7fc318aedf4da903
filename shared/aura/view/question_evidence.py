"""What might answer a question: believed claims, and the sentences that no later claim has outdated."""

from collections import defaultdict
from typing import NamedTuple

from aura.api import Claim, Quote
from aura.domain.knowledge.claim_text import claim_line
from aura.domain.knowledge.origins import origin_label
from aura.domain.knowledge.periods import Period
from aura.domain.knowledge.support import mentioned
from aura.language.spans import sentences
from aura.search.search import search
from aura.store.knowledge import Knowledge
from aura.store.queries import claim_ids, passages
from aura.store.queries.beliefs import believed, matters_of
from aura.store.queries.claims import claims_by_id
from aura.store.reality import Matter
from aura.view.blocks import one_line
from aura.view.subjects import subjects_of

MOST_CLAIMS = 60
MOST_REPEATS = 3  # of one value
MOST_PASSAGES = 8
MOST_SENTENCES = 3  # of one passage


class Piece(NamedTuple):
    line: str
    quotes: list[Quote]
    claims: list[Claim]  # those that it states
    fit: int  # how many of the question's words it holds
    matter: Matter | None = None  # of a belief about an entity that the question names


def _fit(question: str, text: str) -> int:
    return sum(
        mentioned(word, text) for word in set(question.split()[:60]) if len(word) > 3 or word[0].isdigit()
    )


def quotes_of(claim: Claim) -> list[Quote]:
    unconfirmed = "unconfirmed" in claim.flags
    return [
        Quote(
            **dict(each),
            origin=claim.origin,
            origin_label=claim.origin_label,
            claim=claim.id,
            unconfirmed=unconfirmed,
        )
        for each in claim.evidence
    ]


async def evidence_for(known: Knowledge, question: str, over: Period | None = None) -> list[Piece]:
    """The best first. Beliefs are those of the read's valid time, or all that held `over` a period."""
    ids, matters = [], dict[str, Matter]()
    for entity in (await subjects_of(known, question, ())).entities:
        for matter in (await matters_of(known, entity))[:MOST_CLAIMS]:
            sides = defaultdict(list)
            period = over or Period.at(known.valid_at)
            for _, belief in (await known.ledger(matter, period)).history.timeline(period):
                for word in (each for each in belief.words if each.id not in matters):
                    sides[word.value, word.negated].append(word.id)
                    matters[word.id] = matter
            ids += [each for side in sides.values() for each in side[-MOST_REPEATS:]][-MOST_CLAIMS:]
    ids += [hit.id for hit in (await search(known, question, 10, "claim")).items]
    pieces = []
    for claim in (await claims_by_id(known, list(dict.fromkeys(ids))[: 4 * MOST_CLAIMS])).values():
        line = one_line(f"{claim_line(claim, known.zone)} [{claim.origin}]", 500)
        # An inference is the cortex's own word; only what it rests on can be quoted.
        below = (await claims_by_id(known, await known.foundations(claim.premises))).values()
        quotes = quotes_of(claim) or [quote for each in below for quote in quotes_of(each)]
        fit = _fit(question, f"{claim.subject} {claim.predicate} {claim.value}")
        pieces.append(Piece(line, quotes, [claim], fit, matters.get(claim.id)))
    pieces = sorted(pieces, key=lambda piece: -piece.fit)[:MOST_CLAIMS]
    for hit in (await search(known, question, MOST_PASSAGES, "passage")).items:
        pieces += await _sentences(known, question, hit.id, hit.text)
    return sorted(pieces, key=lambda piece: -piece.fit)


async def _sentences(known: Knowledge, question: str, passage: str, text: str) -> list[Piece]:
    signal, _, offset = passage.partition(":")
    name, origin, speaker, written = await passages.heading(known, signal)
    pieces = []
    for sentence in sorted(sentences(text), key=lambda each: -_fit(question, each.text))[:MOST_SENTENCES]:
        start, end = int(offset) + sentence.start, int(offset) + sentence.end
        stated = await claim_ids.quoting(known, signal, start, end)
        standing = [
            claim.id
            for claim in (await known.placed(stated)).values()
            if any(
                word.id == claim.id for word in (await believed(known, await known.matter_of(claim))).words
            )
        ]
        if standing or not stated:
            line = one_line(
                f'"{sentence.text}" [{speaker or origin}, {written.astimezone(known.zone).date()}]'
            )
            quote = Quote(signal=name, quote=sentence.text, start=start, end=end, origin=origin, claim=None)
            quote.origin_label = origin_label(origin, speaker, None, None)
            pieces.append(
                Piece(
                    line,
                    [quote],
                    list((await claims_by_id(known, standing)).values()),
                    _fit(question, sentence.text),
                )
            )
    return pieces
