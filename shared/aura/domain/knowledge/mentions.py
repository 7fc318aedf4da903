"""Whether a text names someone, in any grammatical case."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from aura.domain.knowledge.entities import name_words
from aura.language.spelling import folded
from aura.language.terms import COMMON, stem

_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
_RUSSIAN = re.compile("[а-я]{2,}")
_NOMINATIVE = re.compile("(?<=..)(?:[иыо]й|[ая]я|[ое]е|[иы]е|[аяоеиыйь])$")
_ENDING = re.compile(
    "[аяоеиыуюйь]?|[ое](?:го|му|м|й|ю|в|е)|[иыая](?:ми|м|х)|[иы][йе]|[ая]я|[ую]ю|и[яюи]|ие[мй]|ь[яюеи]|ье[мй]"
)
_FLEETING = re.compile("(.*)[ое]([вклцнр])")  # Павел, Павла; Лев, Льва
_PATRONYMIC = re.compile(".{2,}(?:ич|вна|чна)")
_AROUND = 200


class Names:
    def __init__(self, names: Iterable[str]) -> None:
        whole = {words for name in names if (words := tuple(name_words(name)))}
        self._phrases = whole | {short for words in whole for short in _without_middle(words)}

    @property
    def clues(self) -> list[str]:
        """A text that holds none of these, in lower case and with е for ё, holds none of the names."""
        return sorted({root for phrase in self._phrases for root in _roots(max(phrase, key=len))})

    def occur_in(self, text: str) -> bool:
        """The text may be JSON."""
        words = name_words(_unescaped(text))
        return any(_holds(words, phrase) for phrase in self._phrases)

    def occur_in_long(self, text: str) -> bool:
        """As `occur_in`, and quick where few places could be a name."""
        text = folded(_unescaped(text))
        return any(
            self.occur_in(text[max(0, found.start() - _AROUND) : found.end() + _AROUND])
            for clue in self.clues
            for found in re.finditer(re.escape(clue), text)
        )


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1] or "20", 16)), text)


def _without_middle(words: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """Павел Ильич Орлов is also Павел Орлов, and Anna K. Berg is Anna Berg."""
    for at in (1, 2) if len(words) == 3 and all(map(str.isalpha, words)) else ():
        if _PATRONYMIC.fullmatch(words[at]) or (at == 1 and len(words[at]) == 1):
            yield words[:at] + words[at + 1 :]


def _holds(words: list[str], phrase: tuple[str, ...]) -> bool:
    if _UNSPACED.match(phrase[0]) and "".join(phrase) in "".join(words):
        return True
    # As a person's name is written; but "Smith will" is not Will Smith.
    any_order = len(phrase) <= 3 and all(map(str.isalpha, phrase)) and COMMON.isdisjoint(phrase)
    for at in (at for at, word in enumerate(words) if word[0] == phrase[0][0] and _alike(phrase[0], word)):
        if len(words) - at >= len(phrase) and all(map(_alike, phrase, words[at:])):
            return True
        for start in range(max(0, at - len(phrase)), at + 1) if any_order else ():
            near = words[start : start + len(phrase) + 1]
            if _are(phrase, near[: len(phrase)]) or _are(
                phrase, [each for each in near if not _is_middle(each)]
            ):
                return True
    return False


def _is_middle(word: str) -> bool:
    return (len(word) == 1 and word.isascii() and word.isalpha()) or bool(_PATRONYMIC.match(word))


def _are(phrase: tuple[str, ...], words: list[str]) -> bool:
    return len(words) == len(phrase) and all(any(_alike(name, word) for word in words) for name in phrase)


@lru_cache(maxsize=1000)
def _roots(name: str) -> set[str]:
    """A stemmer gives Алексей and Алексея two stems, and Иванов and Иван one, so Russian has its own rule."""
    if not _RUSSIAN.fullmatch(name):
        root = stem(name)
        while not name.startswith(root):
            root = root[:-1]
        return {root}
    roots = {_NOMINATIVE.sub("", name)}
    if found := _FLEETING.fullmatch(name):
        roots |= {found[1] + between + found[2] for between in ("", "ь") if len(found[1] + between) > 1}
    return roots


def _alike(name: str, word: str) -> bool:
    if word == name:
        return True
    if _RUSSIAN.fullmatch(name):
        return any(word.startswith(root) and _ENDING.fullmatch(word[len(root) :]) for root in _roots(name))
    return stem(word) in (name, stem(name))
