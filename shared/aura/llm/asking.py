"""Answers a question by a query or with checked quotes. Nothing is written, so no answer becomes evidence."""

import re
from collections.abc import Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from aura.api import Contradiction, Reply
from aura.domain.knowledge.claim_text import claim_line
from aura.domain.knowledge.entities import name_words
from aura.domain.knowledge.periods import Period
from aura.domain.knowledge.support import mentioned
from aura.errors import Conflict, Invalid, Unavailable
from aura.language.dates import parse_deadline, parse_moment
from aura.language.periods import find_periods
from aura.language.references import find_references
from aura.language.spans import find_numbers
from aura.language.token_estimate import tokens_in
from aura.llm import portfolio
from aura.llm.calls import BadReply, Outage
from aura.llm.portfolio import NAMES
from aura.llm.prompt import messages
from aura.llm.schemas import TEXT, choice, list_of, record, words_of
from aura.llm.unwrapping import unwrapped
from aura.reports.answers import Answering, words_for
from aura.search.query_dates import looks_ahead
from aura.store.knowledge import Knowledge
from aura.store.queries import contradictions, inbox
from aura.store.queries.mentions import entities_in
from aura.view.question_evidence import Piece, evidence_for, quotes_of

if TYPE_CHECKING:
    from aura.llm.endpoint import Endpoint

MOST_CITED = 4
MOST_OFFERED = 50
_ONE_DAY = timedelta(hours=25)


async def ask(
    known: Knowledge, question: str, endpoint: "Endpoint | None", budget: int, dated: bool
) -> Reply:
    """Unless the caller has `dated` it, a date or a period in the question is the one asked about."""
    try:
        plan = await portfolio.planned(known, question, endpoint) if endpoint else None
    except Outage as failure:
        raise Unavailable(str(failure)) from None
    words = words_for(question)
    if plan:
        reply = await _by_query(known, plan, words)
    else:
        period = None if dated else _period_asked(known, question)
        if period and (known.valid_at not in period or period.end - period.start <= _ONE_DAY):
            known = known.as_of(known.position, period.start)
        reply = await _from_quotes(known, question, endpoint, budget, period)
        if not (find_references(question) or await entities_in(known, question)):
            if reply.quotes:
                reply.notices.append(words["nearest"])
            if not endpoint:
                reply.notices.append(words["no_model"])
    reply.partial = bool(reply.notices or reply.unread)
    return reply


async def _by_query(known: Knowledge, plan: portfolio.Planned, words: dict[str, str]) -> Reply:
    unread = await inbox.unread_count(known)
    reply = Reply(
        status="answered",
        answer="",
        query=plan.query,
        unread=unread,
        valid_at=known.valid_at,
        position=known.position,
    )
    try:
        await Answering(known, plan.query, reply, words).run(plan.first_only)
    except (Invalid, Conflict) as refusal:
        reply.status, reply.answer = "unanswered", refusal.detail
    reply.notices += [words["unused"].format(words=", ".join(plan.unused))] * bool(plan.unused)
    reply.notices += [words["unread"].format(count=unread)] * bool(unread)
    return reply


def _period_asked(known: Knowledge, question: str) -> Period | None:
    found = find_periods(question, known.valid_at, known.zone, past=not looks_ahead(question))
    if not found:
        return None
    first, last = found[0][1]
    start, end = (
        parse_moment(str(first or last), known.zone)[0],
        parse_deadline(str(last or first), known.zone),
    )
    return Period(start, end if last else max(end, known.valid_at + _ONE_DAY))


async def _from_quotes(
    known: Knowledge, question: str, endpoint: "Endpoint | None", budget: int, period: Period | None
) -> Reply:
    over = period if period and period.end - period.start > _ONE_DAY else None
    unread = await inbox.unread_count(known)
    about: dict[str, Any] = {"unread": unread, "valid_at": known.valid_at, "position": known.position}
    nothing = Reply(status="no_evidence", answer=f"No evidence. Signals still unread: {unread}.", **about)
    pieces = await evidence_for(known, question, over)
    if not pieces or await _names_a_stranger(known, question, pieces):
        return nothing
    if endpoint:
        cited, answer = await _chosen_by_model(question, pieces, endpoint, budget)
    else:
        cited, answer = _named_outright(question, pieces), ""
        if not cited:
            near = [quote for piece in pieces[:MOST_CITED] for quote in piece.quotes]
            return Reply(
                status="unanswered",
                answer="No model is set. These are the nearest quotes.",
                quotes=near,
                **about,
            )
    if not cited:
        return nothing
    if over and (others := _other_values(cited, pieces)):
        cited, answer = sorted([*cited, *others], key=lambda piece: [c.valid_from for c in piece.claims]), ""
    disputes = await _disputes(known, cited)
    quotes = [quote for piece in cited for quote in piece.quotes]
    if disputes:
        sides = [side for each in disputes for side in each.sides]
        answer = "Disputed: " + "; ".join(f"{claim_line(side, known.zone)} [{side.origin}]" for side in sides)
        quotes = [quote for side in sides for quote in quotes_of(side)]
    elif not answer or not _borne_out(answer, question, cited):
        answer = "; ".join(piece.line for piece in cited)
    unique = list({(quote.signal, quote.quote): quote for quote in quotes}.values())
    return Reply(
        status="disputed" if disputes else "answered",
        answer=answer,
        quotes=unique,
        contradictions=disputes,
        **about,
    )


def _other_values(cited: Sequence[Piece], pieces: Sequence[Piece]) -> list[Piece]:
    """Over a period, one value of a belief is no answer without the others that it had."""
    matters = {
        piece.matter
        for piece in pieces
        if {c.id for c in piece.claims} & {c.id for e in cited for c in e.claims}
    }
    return [piece for piece in pieces if piece.matter and piece.matter in matters and piece not in cited]


async def _names_a_stranger(known: Knowledge, question: str, pieces: Sequence[Piece]) -> bool:
    """Evidence about other firms answers nothing about one that the cortex has never heard of."""
    for span, _ in find_periods(question, known.valid_at, known.zone, past=True):
        question = question.replace(span.text, "")
    names = [quoted or bare for quoted, bare in NAMES.findall(question)]
    found = "\n".join(piece.line for piece in pieces)
    numbered = re.findall(r"(?:№|#|No\.?) ?(\d[\w/-]*)", question)
    if numbered and not any(mentioned(number, found) for number in numbered):
        return True
    return (
        bool(names)
        and not any(mentioned(name, found) for name in names)
        and not await entities_in(known, question)
    )


def _named_outright(question: str, pieces: Sequence[Piece]) -> list[Piece]:
    return [
        piece
        for piece in pieces
        if any(quote.claim for quote in piece.quotes)
        and mentioned(piece.claims[0].predicate, question)
        and mentioned(" ".join(name_words(piece.claims[0].subject)), question)
    ]


async def _chosen_by_model(
    question: str, pieces: Sequence[Piece], endpoint: "Endpoint", budget: int
) -> tuple[list[Piece], str]:
    offered: dict[str, Piece] = {}
    for piece in pieces[:MOST_OFFERED]:
        if (budget := budget - tokens_in(piece.line) - 3) < 0 and offered:
            break
        offered[f"e{len(offered) + 1}"] = piece
    text = "\n".join(
        [
            *(f"{label}: {piece.line}" for label, piece in offered.items()),
            f"Question: {' '.join(question.split())}",
        ]
    )
    try:
        completion = await endpoint.complete(
            messages("ask", text), record(evidence=list_of(choice(offered), MOST_CITED), answer=TEXT)
        )
        reply = unwrapped(completion, ("evidence",))
    except (Outage, BadReply) as failure:
        raise Unavailable(str(failure)) from None
    labels = reply["evidence"] if isinstance(reply["evidence"], list) else []
    return [offered[label] for label in dict.fromkeys(map(str, labels)) if label in offered], words_of(
        reply.get("answer")
    )


def _borne_out(answer: str, question: str, cited: Sequence[Piece]) -> bool:
    """Each number and each name in the answer has to be in what it cites, or in the question."""
    known = " ".join(
        [question, *(piece.line for piece in cited), *(q.quote for piece in cited for q in piece.quotes)]
    )

    def numbers(text: str) -> set[object]:
        return {number for _, number in find_numbers(text)} | {
            int(run) for run in re.findall(r"\b\d{1,4}(?=-\d)|(?<=\d-)\d\d", text)
        }

    # A capital at the start may be a name's too, unless the word is as short as "It" or "Да".
    names = [
        quoted or bare for quoted, bare in NAMES.findall(re.sub(r"(^|[.!?] )(?=\w{4})", r"\1a ", answer))
    ]
    return numbers(answer) <= numbers(known) and all(mentioned(name, known) for name in names)


async def _disputes(known: Knowledge, cited: Sequence[Piece]) -> list[Contradiction]:
    ids = await contradictions.open_now(known, [claim.id for piece in cited for claim in piece.claims])
    return [await contradictions.contradiction(known, each) for each in ids]
