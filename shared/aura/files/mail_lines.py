"""A letter's body, plain or HTML, as lines that know how deeply they are quoted and in what colour."""

import re
from typing import NamedTuple

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString

from aura.files.formatting import STRUCK
from aura.files.markup import read_page

_QUOTE_MARKS = re.compile(r"\s*>(?: {0,2}>)* ?")
# Unicode's noncharacters carry the markup through `read_page`.
_OPEN, _CLOSE, _CITE, _COLOUR, _TEXT, _END = map(chr, range(0xFDD0, 0xFDD6))
_MARKS = re.compile(f"[{_OPEN}-{_END}]")
_COLOURED = re.compile(f"{_COLOUR}(.*?){_TEXT}(.*?){_END}")
_COLOUR_STYLE = re.compile(r"(?<![\w-])color\s*:\s*([^;!]+)", re.IGNORECASE)
_QUOTES = "blockquote, .gmail_quote, .yahoo_quoted, .moz-forward-container"
_INDENT_ONLY = re.compile(r"border\s*:\s*none", re.IGNORECASE)


class Run(NamedTuple):
    start: int
    end: int
    colour: str  # as CSS names it


class BodyLine(NamedTuple):
    text: str
    depth: int = 0
    marks: str = ""  # what stood before the text, as it was typed
    runs: tuple[Run, ...] = ()
    cites: bool = False  # the mailer says that it introduces a quote


def _typed(text: str) -> BodyLine:
    marks = found[0] if (found := _QUOTE_MARKS.match(text)) else ""
    return BodyLine(text[len(marks) :], marks.count(">"), marks)


def plain_lines(text: str) -> list[BodyLine]:
    lines = [_typed(each) for each in text.split("\n")]
    for at, (before, line, after) in enumerate(zip(lines, lines[1:], lines[2:], strict=False), 1):
        # A mailer that wraps a long quoted line leaves its tail with no mark.
        wrapped = before.depth and after.depth and len(before.text) >= 64 and before.text[-1] not in ".?!:"
        if wrapped and not line.depth and 0 < len(line.text) < 30 and not line.text[0].isupper():
            lines[at] = line._replace(depth=before.depth)
    return lines


def flowed_lines(text: str, delete_space: bool) -> list[BodyLine]:
    """By RFC 3676. A paragraph also ends where the depth of quoting changes, and at a signature."""
    paragraphs: list[tuple[int, list[str]]] = []
    flows = False
    for line in text.split("\n"):
        depth = len(line) - len(line.lstrip(">"))
        words = line[depth:].removeprefix(" ")
        if depth and (nested := _typed(words)).depth:  # "> > ", from a mailer that knows no better
            depth, words = depth + nested.depth, nested.text
        if not (flows and paragraphs[-1][0] == depth and words != "-- "):
            paragraphs.append((depth, []))
        flows = words.endswith(" ") and words != "-- "
        paragraphs[-1][1].append(words[:-1] if flows and delete_space else words)
    return [BodyLine("".join(words), depth, ">" * depth + " " * bool(depth)) for depth, words in paragraphs]


def _is_quote(element: Tag) -> bool:
    if element.name == "blockquote":
        style = str(element.get("style"))
        return element.has_attr("type") or "border-left" in style or not _INDENT_ONLY.search(style)
    if "gmail_quote" in element.get_attribute_list("class"):  # it also wraps the answers between quotes
        return not element.find("blockquote") or next(element.stripped_strings, "").startswith("-----")
    return True


def _mark_colours(page: BeautifulSoup) -> None:
    ahead: list[tuple[Tag, str]] = [(page, "")]
    while ahead:
        element, colour = ahead.pop()
        styled = _COLOUR_STYLE.search(str(element.get("style")))
        colour = "".join(str(styled[1] if styled else element.get("color", colour)).lower().split())[:30]
        for child in list(element.children):
            if isinstance(child, Tag) and child.name not in ("a", "style", "script", "sup", "sub"):
                ahead.append((child, colour))
            elif colour and type(child) is NavigableString and (words := child.strip()):
                marked = f"{_COLOUR}{colour}{_TEXT}{words}{_END}"
                child.replace_with(child.replace(words, marked, 1))


def _line(marked: str, depth: int) -> BodyLine:
    pieces = _COLOURED.split(marked)
    text, runs = _MARKS.sub("", pieces[0]), []
    for colour, words, rest in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        runs.append(Run(len(text), len(text) + len(words), colour))
        text += words + _MARKS.sub("", rest)
    line = _typed(text)
    cut = len(line.marks)
    moved = tuple(Run(max(0, start - cut), end - cut, colour) for start, end, colour in runs if end > cut)
    return BodyLine(line.text.rstrip(), depth + line.depth, line.marks, moved, _CITE in marked)


def html_lines(html: str) -> tuple[list[BodyLine], list[str]]:
    """With the notices of what the page strikes out or hides."""
    page = BeautifulSoup(_MARKS.sub("", html), "html.parser")
    for heading in page.find_all(re.compile("^h[1-6]$")):
        heading.name = "div"  # a letter has no outline, and its id comes from its text
    quotes = [each for each in page.select(_QUOTES) if _is_quote(each)]
    _mark_colours(page)
    for quote in quotes:
        quote.insert(0, _OPEN)
        quote.append(_CLOSE)
    for citing in page.select(".gmail_attr, .moz-cite-prefix"):
        if words := [each for each in citing.find_all(string=True) if each.strip()]:
            words[-1].insert_after(_CITE)
    seen = read_page(str(page))
    text = re.sub(" {2,}", " ", seen.text) if STRUCK in seen.notices else seen.text
    lines, depth = list[BodyLine](), 0
    for piece in re.split(f"([{_OPEN}{_CLOSE}])|\n", text):
        if piece in (_OPEN, _CLOSE):
            depth = max(0, depth + (1 if piece == _OPEN else -1))
        elif piece and _MARKS.sub("", piece).strip(" |\xa0"):
            line = _line(piece.strip(), depth)
            lines += [line, BodyLine("", line.depth)]
    return lines, seen.notices
