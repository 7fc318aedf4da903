"""What might answer a question: believed claims, and the sentences that no later claim has outdated."""

from collections import defaultdict
from typing import NamedTuple

from aura.api import Claim, Quote
from aura.domain.knowledge.claim_text import claim_line
from aura.domain.knowledge.support import mentioned
from aura.language.spans import sentences
from aura.search.search import search
from aura.store.knowledge import Knowledge
from aura.store.queries import claim_ids, passages
from aura.store.queries.beliefs import believed, matters_of
from aura.store.queries.claims import claims_by_id
from aura.store.queries.mentions import entities_in
from aura.view.blocks import one_line

MOST_CLAIMS = 60
MOST_REPEATS = 3  # of one value
MOST_PASSAGES = 8
MOST_SENTENCES = 3  # of one passage


class Piece(NamedTuple):
    line: str
    quotes: list[Quote]
    claims: list[Claim]  # those that it states
    fit: int  # how many of the question's words it holds


def _fit(question: str, text: str) -> int:
    return sum(
        mentioned(word, text) for word in set(question.split()[:60]) if len(word) > 3 or word[0].isdigit()
    )


def quotes_of(claim: Claim) -> list[Quote]:
    unconfirmed = "unconfirmed" in claim.flags
    return [
        Quote(**dict(each), origin=claim.origin, claim=claim.id, unconfirmed=unconfirmed)
        for each in claim.evidence
    ]


async def evidence_for(known: Knowledge, question: str) -> list[Piece]:
    """The best first."""
    ids = []
    for entity in await entities_in(known, question):
        for matter in (await matters_of(known, entity))[:MOST_CLAIMS]:
            sides = defaultdict(list)
            for word in (await believed(known, matter)).words:
                sides[word.value, word.negated].append(word.id)
            ids += [each for side in sides.values() for each in side[-MOST_REPEATS:]][-MOST_CLAIMS:]
    ids += [hit.id for hit in (await search(known, question, 10, "claim")).items]
    pieces = []
    for claim in (await claims_by_id(known, list(dict.fromkeys(ids))[: 4 * MOST_CLAIMS])).values():
        line = one_line(f"{claim_line(claim, known.zone)} [{claim.origin}]", 500)
        # An inference is the cortex's own word; only what it rests on can be quoted.
        below = (await claims_by_id(known, await known.foundations(claim.premises))).values()
        quotes = quotes_of(claim) or [quote for each in below for quote in quotes_of(each)]
        pieces.append(
            Piece(line, quotes, [claim], _fit(question, f"{claim.subject} {claim.predicate} {claim.value}"))
        )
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
            pieces.append(
                Piece(
                    line,
                    [quote],
                    list((await claims_by_id(known, standing)).values()),
                    _fit(question, sentence.text),
                )
            )
    return pieces
