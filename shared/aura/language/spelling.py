"""What the parsers share: one way to fold text, to list words in a pattern, and to quote an input."""

import re
import unicodedata
from collections.abc import Iterable

from aura.errors import Invalid

LONGEST_INPUT = 1000
_LONGEST_QUOTE = 80
_ODD_SPACE = re.compile("[\u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_RAISED = "⁰¹²³⁴-⁹₀-₉"
_RAISED_AFTER_A_DIGIT = re.compile(f"(?<=[0-9])(?=[{_RAISED}])")
# 10⁶ is a power, and 100⁵⁰ may be roubles and kopecks.
_NOTE_MARK = re.compile(f"(?<=[0-9])(?<!\\b10)[{_RAISED}](?![{_RAISED}])")


def marks_apart(text: str) -> str:
    """To come before NFKC, which would make 45001 of 4500¹."""
    return text if text.isascii() else _RAISED_AFTER_A_DIGIT.sub("\t^", text)


def folded(text: str) -> str:
    """Lower case, with е for ё and plain spaces, and no note marks. Every offset stays where it was."""
    if text.isascii():
        return text.lower()
    # İ is the one letter whose lower case is two code points.
    return _NOTE_MARK.sub("\t", _ODD_SPACE.sub(" ", text.replace("İ", "i").lower().replace("ё", "е")))


def normalized(text: str) -> str:
    """The form in which two spellings of one text are equal."""
    if text.isascii():
        return " ".join(text.lower().split())
    # Case folding can decompose a letter, so compose again after it.
    caseless = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    return " ".join(caseless.replace("ё", "е").split())


def tidied(raw: object, what: str, advice: str) -> str:
    """A short input, folded and with single spaces, so that no pattern ever meets a huge one."""
    if not isinstance(raw, str):
        raise Invalid(f"{quoted(raw)} is not {what}. {advice}")
    if len(raw) > LONGEST_INPUT:
        raise Invalid(f"{quoted(raw)} is too long to be {what}. {advice}")
    return " ".join(folded(raw).split())


def any_of(words: Iterable[str]) -> str:
    """A pattern for any of the words, the longest first."""
    ordered = sorted(set(words), key=lambda word: (-len(word), word))
    # The look at the first letter spares trying each word at each place.
    initials = re.escape("".join(sorted({word[0] for word in ordered})))
    return f"(?=[{initials}])(?:{'|'.join(map(re.escape, ordered))})"


def quoted(raw: object) -> str:
    """An input as an error message shows it: short, and safe to print and to encode."""
    if isinstance(raw, str):
        return repr(raw if len(raw) <= _LONGEST_QUOTE else raw[:_LONGEST_QUOTE] + "…")
    try:
        text = str(raw)
    except (ValueError, RecursionError):  # Python prints no huge integer and no very deep list.
        return f"A huge {type(raw).__name__}"
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…"
