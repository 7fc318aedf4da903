"""Has the model write a typed query for a question across contracts."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from aura.api import Query
from aura.domain.knowledge.entities import name_words
from aura.domain.knowledge.payments import is_contract
from aura.domain.knowledge.support import mentioned
from aura.domain.register import questions
from aura.domain.register.questions import NONE, OTHER, Choices, Column, Phrase
from aura.language.durations import find_durations
from aura.language.periods import find_periods
from aura.language.references import find_references
from aura.language.spans import Span, find_money, find_numbers
from aura.language.terms import stem
from aura.llm.calls import BadReply
from aura.llm.prompt import messages
from aura.llm.schemas import choice, record
from aura.llm.unwrapping import answer_in
from aura.store.knowledge import Knowledge
from aura.store.queries import entities
from aura.store.queries.mentions import entities_in
from aura.store.register.obligations import tracking
from aura.store.register.plan import columns_with, described_columns

if TYPE_CHECKING:
    from aura.llm.endpoint import Endpoint

MAX_PHRASES = 6
MAX_COLUMNS = 40

# A name in quotes, or capitalised words after the first, with any number that follows them.
NAMES = re.compile(r"«([^»]+)»|(?<=[\w,] )([A-ZА-ЯЁ][\w-]+(?: [A-ZА-ЯЁ][\w-]+)*(?: \d[\w/-]*)?)")


class Planned(NamedTuple):
    query: Query
    unused: list[str]  # the question's phrases that the query leaves out
    first_only: bool


async def _phrases(known: Knowledge, question: str, columns: Sequence[Column]) -> list[Phrase]:
    taken: list[Span] = []
    found: list[Phrase] = []

    def take(span: Span, phrase: Phrase) -> None:
        if all(span.end <= each.start or each.end <= span.start for each in taken):
            taken.append(span)
            found.append(phrase._replace(signs=questions.signs_after(question[: span.start])))

    for span, reference in find_references(question):
        take(
            span,
            Phrase(
                span.text,
                "contract",
                span.text if await entities.fitting(known, span.text) else reference.name,
            ),
        )
    named = await entities_in(known, question)
    held = await columns_with(known, [each.id for each in named])
    asked = questions.columns_named(question, columns)
    for entity in named:
        assert entity.name
        if not is_contract(entity.name) or not found:
            kind = "contract" if is_contract(entity.name) else "entity"
            found.append(Phrase(entity.name, kind, entity.name, roles=[*held[entity.id], *asked]))
    names = " ".join(each.name or "" for each in named)
    back, ahead = (find_periods(question, known.valid_at, known.zone, past) for past in (True, False))
    for (span, past), (_, coming) in zip(back, ahead, strict=False):
        take(span, Phrase(span.text, "period", past=past, ahead=coming))
    for span, money in find_money(question):
        take(span, Phrase(span.text, "money", f"{money.amount:f} {money.currency}"))
    for span, length in find_durations(question):
        take(span, Phrase(span.text, "duration", length.text))
    for span, number in find_numbers(question):
        if not mentioned(span.text, names):
            take(span, Phrase(span.text, "number", f"{number:f}"))
    for each in NAMES.finditer(question):
        words = name_words(each[1] or each[2])
        if words and not any(mentioned(word, names) for word in words):
            operand = stem(words[0]) if len(words) == 1 else " ".join(words)
            take(Span.of(question, *each.span()), Phrase(each[1] or each[2], "words", operand))
    return list({each.text: each for each in found}.values())


async def _kinds(known: Knowledge, phrases: Sequence[Phrase], columns: Sequence[Column]) -> list[str]:
    """Those that could have an answer. The terms of one contract are answered with quotes."""
    about_one = any(each.kind == "contract" for each in phrases)
    has_period = any(each.kind == "period" and each.past.first != each.past.last for each in phrases)
    kinds = [questions.LIST, questions.TOTAL, questions.TOP] * bool(columns and not about_one)
    kinds += [questions.UNPAID, questions.DUE] * bool(not about_one or await tracking(known))
    return kinds + [questions.CHANGES, questions.DISPUTES] * bool(not about_one or has_period)


async def planned(known: Knowledge, question: str, endpoint: "Endpoint") -> Planned | None:
    """None where the question is not one for a query, or the model gave none."""
    columns = (await described_columns(known))[:MAX_COLUMNS]
    phrases = await _phrases(known, question, columns)
    offered = phrases[:MAX_PHRASES]
    if not (kinds := await _kinds(known, offered, columns)):
        return None
    today, names = known.valid_at.astimezone(known.zone).date(), [each.name for each in columns]
    uses = {
        re.sub(r'["\\]', "", " ".join(each.text.split())): questions.uses(each, columns) for each in offered
    }
    lines = [
        "Columns:",
        *(
            f"{each.name} ({each.type}){': ' * bool(each.description)}{each.description[:150]}"
            for each in columns
        ),
        f"Today: {today}",
        f"Question: {' '.join(question.split())}",
    ]
    schema = record(
        kind=choice([*kinds, OTHER]),
        phrases=record(**{text: choice(own) for text, own in uses.items()}),
        column=choice([*names, NONE]),
        by=choice([*names, "highest", "lowest", NONE]),
    )
    try:
        said = answer_in(await endpoint.complete(messages("query", "\n".join(lines)), schema))
    except BadReply:
        return None
    given = phrased if isinstance(phrased := said.get("phrases"), dict) else {}
    if said.get("kind") not in kinds or len(uses) != len(offered):
        return None
    chosen = [use if (use := str(given.get(text))) in own else own[-1] for text, own in uses.items()]
    choices = Choices(said["kind"], chosen, str(said.get("column")), str(said.get("by")))
    unused = [each.text for each, use in zip(offered, chosen, strict=True) if use == NONE]
    query = questions.query_of(choices, offered, columns, today)
    return Planned(
        query, unused + [each.text for each in phrases[MAX_PHRASES:]], choices.kind == questions.TOP
    )
