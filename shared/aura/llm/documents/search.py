"""Finds the excerpts of a document that may answer a predicate, and the values in them."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from aura.domain.events.charter import PredicateDeclared
from aura.domain.knowledge.text_values import PARSED_TYPES, FoundValue
from aura.language.spans import Span
from aura.language.terms import COMMON
from aura.llm.documents.excerpts import Excerpt, is_schedule_row, words_in

MAX_RANKED = 60  # by their words, before their values are looked at
MAX_WORDS_BETWEEN = 2  # those of a phrase, unless it has "…" there
MIN_SHARE_OF_BEST = 0.5
HEADING_WEIGHT = 0.7
NEAR = 0.25  # a figure within about 180 characters of a phrase

_PERCENTAGE = re.compile(r"[0-9][0-9.,]*\s?(?:\([^()]{1,40}\)\s?)?(?:%|percent|per cent|процент\w*)")
_OF_A_SUM = re.compile(r"['’]s?\s|\s(?:of\s)?(?:\w+\s){0,2}?(?:rent|fee|аренд|плат)")

Terms = tuple[str, ...]
# For a value's span: how many characters away the predicate's words are.
Distance = Callable[[Span], int]


@dataclass(frozen=True)
class ExcerptMatch:
    excerpt: Excerpt
    score: float
    values: list[FoundValue]  # the nearest to the predicate's words first
    nearness: float = 0  # of that one, from 0 to 1


def terms_in(text: str) -> Terms:
    return tuple(term for term, _ in words_in(text) if term not in COMMON)


def wordings(predicate: PredicateDeclared) -> list[Terms]:
    """Its name, and its phrases or else the parts of its description, as bags of words."""
    said = predicate.content
    worded = [said.name, *(said.phrases or re.split(r"[,;:.()/]", said.description))]
    return list(dict.fromkeys(filter(None, map(terms_in, worded))))


class Index:
    def __init__(self, excerpts: Sequence[Excerpt]) -> None:
        self._excerpts = [each for each in excerpts if not each.is_heading]
        self._terms = [{term for term, _ in each.words} for each in self._excerpts]
        self._counts = Counter(term for each in self._terms for term in each)
        self._headings = {each: words_in(each) for each in {excerpt.heading for excerpt in excerpts}}

    def search(
        self, predicate: PredicateDeclared, most: int, other_than: str | None = None
    ) -> list[ExcerptMatch]:
        match = (self._by_phrases if predicate.content.phrases else self._by_description)(predicate)
        found = (
            (*match(excerpt, own), excerpt) for excerpt, own in zip(self._excerpts, self._terms, strict=True)
        )
        best = sorted((each for each in found if each[0]), key=lambda each: -each[0])[:MAX_RANKED]
        hits = [hit for each in best if (hit := _hit(predicate, *each))]
        chosen: list[ExcerptMatch] = []
        for hit in sorted(hits, key=lambda each: -each.score):
            if len(chosen) == most or (chosen and hit.score < chosen[0].score * MIN_SHARE_OF_BEST):
                break
            if {each.value for each in hit.values} != {other_than} and not any(
                _repeats(hit.excerpt, each.excerpt) for each in chosen
            ):
                chosen.append(hit)
        return chosen

    def _rarity(self, terms: Sequence[str]) -> float:
        # The 20 keeps a short document's few sentences from making every word common.
        return sum(
            math.log(1 + (len(self._excerpts) + 20) / (self._counts[each] + 1))
            for each in terms
            if each not in COMMON
        )

    def _by_phrases(
        self, predicate: PredicateDeclared
    ) -> Callable[[Excerpt, set[str]], tuple[float, Distance]]:
        """A phrase must be in the excerpt, in its order, or in its heading. The predicate's name counts in
        a heading.
        """
        name, *phrases = (
            [
                tuple(term for term, _ in words_in(part))
                for part in re.split(r"…|\.\.\.", each)
                if words_in(part)
            ]
            for each in (predicate.content.name, *predicate.content.phrases)
        )

        def match(excerpt: Excerpt, own: set[str]) -> tuple[float, Distance]:
            scores, places = [], list[tuple[int, int]]()
            for phrase in filter(None, (name, *phrases)):
                terms = [term for part in phrase for term in part]
                found = (
                    list(_places(phrase, excerpt.words))
                    if phrase is not name and own.issuperset(terms)
                    else []
                )
                headed = any(_places(phrase, self._headings[excerpt.heading]))
                scores.append(self._rarity(terms) * (bool(found) + HEADING_WEIGHT * headed))
                places += found
            return _combined(scores), lambda span: min((_gap(span, *each) for each in places), default=200)

        return match

    def _by_description(
        self, predicate: PredicateDeclared
    ) -> Callable[[Excerpt, set[str]], tuple[float, Distance]]:
        """Half the words of a part will do, or any two, in any order."""
        bags = wordings(predicate)

        def match(excerpt: Excerpt, own: set[str]) -> tuple[float, Distance]:
            above, scores = {term for term, _ in self._headings[excerpt.heading]}, []
            for bag in bags:
                inside, headed = (
                    [each for each in bag if each in own],
                    [each for each in bag if each in above - own],
                )
                if (count := len(inside) + len(headed)) and (count > 1 or len(bag) < 3):
                    pairs = set(pairwise(term for term, _ in excerpt.words if term not in COMMON))
                    together = sum(pair in pairs for pair in pairwise(bag)) / max(1, len(bag) - 1)
                    rarity = self._rarity(inside) + HEADING_WEIGHT * self._rarity(headed)
                    scores.append(
                        rarity * count / len(bag) * (1 + together / 2) * (1 + above.issuperset(bag) / 4)
                    )
            return _combined(scores), partial(_distance_to_all, bags, excerpt)

        return match


def _combined(scores: Sequence[float]) -> float:
    return 0.7 * max(scores, default=0) + 0.3 * sum(scores)


def _places(phrase: Sequence[Terms], words: Sequence[tuple[str, int]]) -> Iterator[tuple[int, int]]:
    """The offsets of the first and the last word, for each place where the phrase is."""
    steps = [(term, at == 0) for part in phrase for at, term in enumerate(part)]
    for first in (at for at, (term, _) in enumerate(words) if term == steps[0][0]):
        ends = {first}
        for term, anywhere in steps[1:]:
            reach = len(words) if anywhere else MAX_WORDS_BETWEEN + 1
            ends = {
                at
                for end in ends
                for at in range(end + 1, min(len(words), end + reach + 1))
                if words[at][0] == term
            }
        if ends:
            yield words[first][1], words[min(ends)][1]


def _gap(span: Span, first: int, last: int) -> int:
    """A value more often follows its words than comes before them."""
    return max(0, span.start - last, 2 * (first - span.end))


def _distance_to_all(bags: Sequence[Terms], excerpt: Excerpt, span: Span) -> int:
    gaps = defaultdict(list)
    for term, offset in excerpt.words:
        gaps[term].append(_gap(span, offset, offset))
    return min(max(min(gaps[term], default=200) for term in bag) for bag in bags)


def _repeats(one: Excerpt, other: Excerpt) -> bool:
    overlap = one.span.start < other.span.end and other.span.start < one.span.end
    one_schedule = one.row and other.row and one.row[0] is other.row[0] and is_schedule_row(one)
    return overlap or one.shown == other.shown or bool(one_schedule)


def _hit(
    predicate: PredicateDeclared, score: float, distance: Distance, excerpt: Excerpt
) -> ExcerptMatch | None:
    """A value close to the predicate's words makes an excerpt likelier to be the answer."""

    def nearness(found: FoundValue) -> float:
        return 1 / (1 + distance(found.span) / 60)

    if predicate.type not in PARSED_TYPES:
        figures = sorted(
            _figures(excerpt) if predicate.type == "text" else [], key=lambda each: -nearness(each)
        )
        nearest = max(map(nearness, figures), default=0)
        return ExcerptMatch(
            excerpt, score * (1 + 2 * nearest), [each for each in figures if nearness(each) >= NEAR]
        )
    values = excerpt.values(predicate.type)
    if predicate.type == "money":  # "two months' rent"
        months = (each for each in excerpt.values("duration") if "month" in each.value)
        values += [
            each for each in months if _OF_A_SUM.match(excerpt.span.text, each.span.end - excerpt.span.start)
        ]
    # The number in an amount or a length of time is seldom what a plain number asks for.
    wholes = [
        each.span
        for kind in ("money", "duration")
        for each in excerpt.values(kind)
        if predicate.type == "number"
    ]

    def likelihood(found: FoundValue) -> float:
        return nearness(found) * (
            0.2 if any(each.start <= found.span.start < each.end for each in wholes) else 1
        )

    values.sort(key=lambda each: -likelihood(each))
    return (
        ExcerptMatch(excerpt, score * (0.5 + likelihood(values[0])), values, likelihood(values[0]))
        if values
        else None
    )


def _figures(excerpt: Excerpt) -> list[FoundValue]:
    spans, shift = (
        [each.span for kind in ("money", "duration") for each in excerpt.values(kind)],
        excerpt.span.start,
    )
    spans += [
        Span(shift + each.start(), shift + each.end(), each[0])
        for each in _PERCENTAGE.finditer(excerpt.span.text)
    ]
    return [FoundValue(each, each.text) for each in spans]
