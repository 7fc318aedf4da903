"""The numbers that Word works out from a DOCX's styles, and that are not in its text."""

import re
from collections import defaultdict
from xml.etree.ElementTree import Element

from aura.files.word_styles import Styles, attribute, children_by

_ALPHABETS = {"Letter": "abcdefghijklmnopqrstuvwxyz", "russian": "абвгдежзиклмнопрстуфхцчшщыэюя"}
_ROMAN = (("m", 1000), ("cm", 900), ("d", 500), ("cd", 400), ("c", 100), ("xc", 90), ("l", 50), ("xl", 40),
          ("x", 10), ("ix", 9), ("v", 5), ("iv", 4), ("i", 1))  # fmt: skip


class Numbering:
    """Show it each paragraph once, in order."""

    def __init__(self, numbering: Element | None, styles: Styles) -> None:
        self._styles = styles
        self._lists = children_by(numbering, "num", "numId")
        self._abstracts = children_by(numbering, "abstractNum", "abstractNumId")
        self._counts: dict[Element, dict[int, int]] = defaultdict(dict)
        self._restarted: set[tuple[Element, int]] = set()

    def label(self, paragraph: Element) -> str:
        own = self._lists.get(self._styles.of_paragraph(paragraph, "{*}pPr/{*}numPr/{*}numId"))
        if own is None or (abstract := self._abstract(own)) is None:
            return ""
        overrides = children_by(own, "lvlOverride", "ilvl")
        levels = children_by(abstract, "lvl", "ilvl")
        levels |= {key: new for key, each in overrides.items() if (new := each.find("{*}lvl")) is not None}
        style = attribute(paragraph.find("{*}pPr/{*}pStyle"))
        by_style = (
            key for key, each in levels.items() if style and attribute(each.find("{*}pStyle")) == style
        )
        key = attribute(paragraph.find("{*}pPr/{*}numPr/{*}ilvl")) or next(by_style, None)
        key = key or self._styles.of_paragraph(paragraph, "{*}pPr/{*}numPr/{*}ilvl") or "0"
        if key not in levels:
            return ""
        depth, counts = int(key), self._counts[abstract]

        def setting(level: int, name: str) -> str | None:
            return attribute(levels[str(level)].find(f"{{*}}{name}")) if str(level) in levels else None

        for level in range(depth + 1):
            restart = (
                attribute(overrides[str(level)].find("{*}startOverride")) if str(level) in overrides else None
            )
            if restart and (own, level) not in self._restarted:
                self._restarted.add((own, level))
                counts[level] = int(restart)
            elif level not in counts:
                counts[level] = int(setting(level, "start") or 0)
            elif level == depth:
                counts[level] += 1
        for deeper in [each for each in counts if each > depth and setting(each, "lvlRestart") != "0"]:
            del counts[deeper]
        if setting(depth, "numFmt") == "bullet":
            return "-"
        in_digits = levels[key].find("{*}isLgl") is not None

        def number(found: re.Match[str]) -> str:
            level = int(found[1]) - 1
            return written(
                counts.get(level, 1), "decimal" if in_digits else setting(level, "numFmt") or "decimal"
            )

        return re.sub("%([1-9])", number, setting(depth, "lvlText") or "")

    def _abstract(self, own: Element) -> Element | None:
        abstract = self._abstracts.get(attribute(own.find("{*}abstractNumId")))
        if abstract is not None and (link := attribute(abstract.find("{*}numStyleLink"))):
            return next(
                (each for each in self._abstracts.values() if attribute(each.find("{*}styleLink")) == link),
                None,
            )
        return abstract


def written(number: int, form: str) -> str:
    """`form` is one of Word's, such as decimal, lowerLetter or upperRoman."""
    alphabet = next((letters for name, letters in _ALPHABETS.items() if name in form), None)
    if form == "none":
        return ""
    if not 0 < number < 4000 or not (alphabet or "Roman" in form):
        return f"{number:02}" if form == "decimalZero" else str(number)
    text = ""
    if alphabet:
        text = alphabet[(number - 1) % len(alphabet)] * ((number - 1) // len(alphabet) + 1)
    else:
        for sign, worth in _ROMAN:
            text, number = text + sign * (number // worth), number % worth
    return text.upper() if "pper" in form else text
