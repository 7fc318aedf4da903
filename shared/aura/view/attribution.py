"""Which signals a model's own words came from, so that erasing one takes those words and no others."""

import re
from collections.abc import Iterable, Sequence

from aura.language.text import normal
from aura.view.blocks import Block

_STEM_LETTERS = 5
_FILLER = """
about after again also been before check from have into more must need only should since that their them
then there they this until what when where which will with would была были было если когда может надо
нужно после перед также только чтобы этого этот
"""
_EMPTY = frozenset(_FILLER.split())


def _stems(text: str) -> set[str]:
    words = re.findall(r"[^\W_]+", normal(text))
    return {
        word[:_STEM_LETTERS] if word.isalpha() else word
        for word in words
        if len(word) > 3 - (not word.isalpha()) and word not in _EMPTY
    }


def sources_of_words(
    text: str, blocks: Sequence[Block], cited: Iterable[str], read: Sequence[str]
) -> tuple[str, ...]:
    """The signals cited, and for each other word that the view showed, one signal that showed it.

    One is enough: while another still holds the word, erasure has nothing to hide.
    """
    sources, wanted = set(cited), _stems(text)
    shown = [
        (
            block.sources,
            _stems(block.text if block.body is None else block.body),
        )
        for block in blocks
    ]
    for own, stems in shown:
        if own <= sources:
            wanted -= stems
    while wanted and shown:
        own, stems = max(reversed(shown), key=lambda each: len(each[1] & wanted))
        if not stems & wanted:
            break
        sources |= own
        wanted -= stems
    # Words in another language match nothing, and are surely about the one signal that was read.
    return tuple(sorted(sources or (read if len(read) == 1 else ())))
