"""A question across contracts as a typed query. The model points at phrases; code reads their values."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

from aura.api import Query
from aura.domain.knowledge.values import ValueType
from aura.language.periods import Days
from aura.language.terms import terms

NONE, AS_OF, OTHER = "none", "as of", "other"
LIST, TOTAL, TOP, UNPAID, DUE, CHANGES, DISPUTES = (
    "list",
    "total",
    "top",
    "unpaid",
    "due",
    "changes",
    "disputes",
)
COMPARISONS = (">", ">=", "<", "<=", "=")
_MORE = "(?:more|greater|higher|larger|bigger|longer) than|above|over|exceed(?:s|ing)?"
_MORE += "|(?:больше|более|выше|свыше|дороже|дольше|превыша\\w+)(?:,? чем)?"
_LESS = "(?:less|fewer|lower|smaller|shorter|cheaper) than|below|under"
_LESS += "|(?:меньше|менее|ниже|дешевле|короче)(?:,? чем)?"
_NOT = "(?:not?|не) "
_SIGNS = {  # the denials come first
    ">=": f"{_NOT}(?:{_LESS})|at least|как минимум",
    "<=": f"{_NOT}(?:{_MORE})|at most|up to",
    ">": _MORE,
    "<": _LESS,
}
_UNCLEAR = re.compile(r"\b(?:not|no|or|не|или)\b|n['’]t\b")


class Column(NamedTuple):
    name: str
    type: ValueType
    description: str


class Phrase(NamedTuple):
    """Words of the question that can narrow the answer."""

    text: str
    kind: str  # period, money, number, duration, entity, contract or words
    operand: str = ""
    past: Days = Days(None, None)  # of a period with no year, looking back
    ahead: Days = Days(None, None)
    signs: Sequence[str] = COMPARISONS  # that a figure may be compared by
    roles: Sequence[str] = ()  # the columns that an entity may be meant in


def signs_after(words: str) -> Sequence[str]:
    """The comparison that `words` end in. It is left open where they may turn or widen it."""
    said = " ".join(words.lower().split())
    for sign, pattern in _SIGNS.items():
        if found := re.search(rf"\b(?:{pattern})$", said):
            return COMPARISONS if _UNCLEAR.search(said[: found.start()]) else [sign]
    return COMPARISONS


def columns_named(question: str, columns: Sequence[Column]) -> list[str]:
    """By its name, or by its other name, which follows the semicolon in its description."""
    words = set(terms(question))
    return [
        each.name
        for each in columns
        for name in (each.name.replace("_", " "), each.description.rpartition(";")[2])
        if (own := terms(name)) and words.issuperset(own)
    ]


def uses(phrase: Phrase, columns: Sequence[Column]) -> list[str]:
    """What the model may make of it."""

    def of(*types: str) -> list[str]:
        return [each.name for each in columns if each.type in types]

    match phrase.kind:
        case "period":
            return [*of("date"), AS_OF]
        case "entity" | "words":
            names = of("entity", "text") if phrase.kind == "entity" else of("text", "entity")
            names = [each for each in names if each in phrase.roles] or names
            return [*names, *(f"not {each}" for each in names), NONE]
        case "contract":
            return ["subject"]
    types = ("number", "money") if phrase.kind == "number" else (phrase.kind,)
    return [*(f"{name} {sign}" for name in of(*types) for sign in phrase.signs), NONE]


class Choices(NamedTuple):
    """The model's reply."""

    kind: str
    uses: Sequence[str]  # of each phrase
    column: str = NONE  # to add up, or to sort by
    by: str = NONE  # to group by; for `top`, 'highest' or 'lowest'


def _is_about_its_column(choices: Choices, period: Phrase, types: Mapping[str, ValueType]) -> bool:
    """A list of dates "as of" a stretch of days, with no other condition, would be every contract."""
    lists_dates = choices.kind == LIST and types.get(choices.column) == "date"
    return lists_dates and len(choices.uses) == 1 and period.past.first != period.past.last


def _conditions(phrase: Phrase, use: str) -> list[str]:
    if phrase.kind == "period":
        first, last = phrase.ahead if use.startswith(("end", "expir")) else phrase.past
        return [f"{use}{sign}{day}" for sign, day in ((">=", first), ("<=", last)) if day]
    if phrase.kind in ("entity", "words", "contract"):
        name = use.removeprefix("not ")
        if use != name:
            return [f"{name}!={phrase.operand if phrase.kind == 'entity' else phrase.text}"]
        return [f"{name}{'~' if phrase.kind == 'words' else '='}{phrase.operand}"]
    name, _, sign = use.rpartition(" ")
    return [f"{name}{sign}{phrase.operand}"]


def query_of(choices: Choices, phrases: Sequence[Phrase], columns: Sequence[Column], today: date) -> Query:
    types = {each.name: each.type for each in columns}
    source = {UNPAID: "due", DUE: "due", CHANGES: "changes", DISPUTES: "contradictions"}.get(
        choices.kind, "register"
    )
    query = Query.model_validate({"source": source, "unpaid": choices.kind in (UNPAID, DUE)})
    for phrase, use in zip(phrases, choices.uses, strict=True):
        if phrase.kind == "period" and source != "register":
            query.since, query.until = phrase.ahead if choices.kind == DUE else phrase.past
        elif use == AS_OF and _is_about_its_column(choices, phrase, types):
            query.where += _conditions(phrase, choices.column)
        elif use == AS_OF:
            first, last = phrase.past
            inside = (first or today) <= today <= (last or today)
            query.valid_at = today if inside else last or first
        elif use != NONE:
            query.where += _conditions(phrase, use)
    if choices.kind == UNPAID and not query.until:
        query.until = date.fromordinal(today.toordinal() - 1)
    if source != "register":
        return query
    column = choices.column if choices.column in types else None
    if choices.kind == TOTAL:
        query.group_by = choices.by if choices.by in types else None
        query.sum = [column] if column and types[column] in ("number", "money") else []
    elif choices.kind == TOP and column:
        query.order_by = [column if choices.by == "lowest" else f"-{column}"]
    if not (query.group_by or query.sum):
        tested = [
            name
            for name in types
            if any(
                each.startswith((f"{name}=", f"{name}<", f"{name}>", f"{name}~", f"{name}!"))
                for each in query.where
            )
        ]
        query.columns = list(dict.fromkeys([*filter(None, [column]), *tested]))
    return query
