"""BM25 over passages, aware of their speakers and neighbours, and over claims."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from aura.search.passage_arrays import Corpus, Numbers, Scores
from aura.store import postings
from aura.store.knowledge import Knowledge

K1, B = 0.9, 0.4
# An answer often shares no word with the question, and the turn before it does. So a word counts,
# by these shares, for the passages one and two steps away.
_LENT = {"following": (0.8, 0.6), "previous": (0.6, 0.4)}

Lists = dict[postings.Field, list[Numbers]]


class Matches(NamedTuple):
    words: Scores
    neighbours: Scores  # what they add
    speaker: Scores


async def lists_of(known: Knowledge, terms: Sequence[str], fields: Sequence[postings.Field]) -> Lists:
    """For each field and term, the numbers that hold it, in order and once for each occurrence."""
    keys = {field: [postings.key(known.cortex, field, term) for term in terms] for field in fields}
    blocks = defaultdict(list)
    for key, numbers in await postings.blocks(known.db, [key for each in keys.values() for key in each]):
        blocks[key].append(numbers)
    return {
        field: [np.frombuffer(b"".join(blocks[key]), postings.NUMBER).astype(np.intp) for key in each]
        for field, each in keys.items()
    }


def keep_together(lists: Lists, places: Sequence[int]) -> None:
    """Make these terms count only where all of them occur, as the parts of a date must."""
    for each in lists.values() if len(places) > 1 else ():
        together = reduce(np.intersect1d, (each[place] for place in places))
        for place in places:
            each[place] = together


def _rarity(holding: int, total: int) -> float:
    return math.log(1 + (total - holding + 0.5) / (holding + 0.5))


def _below(numbers: Numbers, end: int) -> Numbers:
    return numbers[: numbers.searchsorted(end)]


def passage_matches(corpus: Corpus, lists: Lists, with_neighbours: bool) -> Matches:
    """Words and neighbours together come to 1 for the best passage."""
    own, whole, speaker = corpus.zeros(), corpus.zeros(), corpus.zeros()
    sizes, total, end = corpus.columns["size"], int(np.count_nonzero(corpus.known)), len(own) - 1
    usual = max(float(sizes.sum(where=corpus.known, dtype=float)) / max(total, 1), 1)
    for occurrences in lists["passage"]:
        occurrences = _below(occurrences, end)
        if not len(occurrences := occurrences[corpus.known[occurrences]]):
            continue
        edges = np.flatnonzero(np.concatenate(([True], occurrences[1:] != occurrences[:-1], [True])))
        numbers, often = occurrences[edges[:-1]], (edges[1:] - edges[:-1]).astype(np.float32)
        scores = often * (K1 + 1) / (often + K1 * (1 - B + B / usual * sizes[numbers]))
        scores *= corpus.allowed[numbers] * np.float32(_rarity(len(numbers), total))
        own[numbers] += scores
        spread = corpus.zeros()
        spread[numbers] = scores
        for link, shares in _LENT.items() if with_neighbours else ():
            reached = numbers
            for share in shares:
                reached = corpus.columns[link][reached]
                spread[reached] = np.maximum(spread[reached], share * scores)
        whole += spread
    for numbers in lists["speaker"]:
        speaker[_below(numbers, end)] = 1
    whole *= corpus.allowed
    best = whole.max() or 1
    return Matches(own / best, (whole - own) / best, speaker)


def claim_matches(lists: Lists, total: int) -> Scores:
    """For the first `total` claims. The best has 1 if it holds every term, and less for fewer."""
    scores, most = np.zeros(total, np.float32), 0.0
    for numbers in lists["claim"]:
        numbers = _below(numbers, total)
        scores[numbers] += _rarity(len(numbers), total)
        most += _rarity(len(numbers) or min(total, 1), total)
    return scores / (math.sqrt(scores.max(initial=0) * most) or 1)
