"""The text that a person sees on an HTML page."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PageElement, PreformattedString
from soupsieve import SelectorSyntaxError

from aura.files.formatting import CHECKED, HIDDEN, STRUCK, UNCHECKED, Asides, Look, lowered, raised, row_text
from aura.files.word_numbering import written

MAX_STYLE_RULES = 500  # that hide, strike or raise
_MAX_SPAN = 100

_NO_TEXT = frozenset({"script", "style", "template", "noscript", "svg"})
_BLOCKS = re.compile(
    "p|div|br|hr|li|dt|dd|tr|title|section|article|aside|header|footer|main|nav|address|table|caption|figcaption"
    "|blockquote|pre|option|summary|h[1-6]"
)
_LIST_FORMS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
# Each effect, by the elements and the CSS declarations that have it.
_EFFECTS = {
    HIDDEN: ("[hidden]", r"display\s*:\s*none|visibility\s*:\s*hidden|mso-hide\s*:\s*all"),
    STRUCK: ("del, s, strike", r"text-decoration[\w-]*\s*:[^;]*line-through"),
    "raised": ("sup, .MsoFootnoteReference", r"vertical-align\s*:\s*super"),
    "lowered": ("sub", r"vertical-align\s*:\s*sub\b"),
}
_NOT_IN_FORCE = re.compile(r"/\*.*?\*/|<!--|-->|@[^{};]{0,500}(?:;|\{(?:[^{}]|\{[^{}]*\})*+\})", re.S)
_MARKDOWN_EFFECTS = re.compile(
    r"(?P<code>^(?P<fence>```|~~~).{0,20000}?^(?P=fence)|`[^`\n]{1,2000}`)"
    r"|(?P<struck>(?<![~\\])~~(?=[^\s~])(?:(?!\n\n|~~).){1,5000}~~)|(?P<comment><!--.{0,5000}?-->)"
    r"|<(?P<tag>del|s|strike|sup|sub)>.{0,5000}?</(?P=tag)>",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)


class PageText(NamedTuple):
    text: str
    notices: list[str]  # of what was left out


def _pieces(root: Tag) -> Iterator[str]:
    """Without recursion, since a page may nest to any depth."""
    in_row = False
    ahead: list[PageElement | None] = [*reversed(root.contents)]  # None ends a block
    while ahead:
        node = ahead.pop()
        if isinstance(node, Tag) and node.name not in _NO_TEXT:
            if node.name in ("td", "th"):  # an empty cell must keep its place
                yield " | " * in_row
            in_row = node.name != "tr" and (in_row or node.name in ("td", "th"))
            if _BLOCKS.fullmatch(node.name):
                yield "\n"
                ahead.append(None)
            ahead += reversed(node.contents)
        elif node is None:
            yield "\n"
        elif isinstance(node, NavigableString) and not isinstance(node, PreformattedString):
            yield re.sub(r"[ \t\r\n]+", " ", node).replace("\xad", "")


def _text_of(root: Tag) -> str:
    lines = "".join(_pieces(root)).split("\n")
    return "\n\n".join(line.strip() for line in lines if line.strip(" |\xa0"))


def visible_text(html: str) -> str:
    return read_page(html, structure=False).text


def read_page(html: str, structure: bool = True) -> PageText:
    """With `structure`, headings are marked, ordered lists are numbered, and a table's row is one line."""
    page = BeautifulSoup(html, "html.parser")
    notices = apply_styles(page)
    _fill_in_fields(page)
    if structure:
        for heading in page.find_all(re.compile("^h[1-6]$")):
            _prefix(heading, "#")
        for ordered in page.find_all("ol"):
            _number(ordered)
        for table in page.find_all("table"):
            _align(table)
    return PageText(_text_of(page), notices)


def markdown_shown(text: str, asides: Asides) -> str:
    """Markdown stays as it is written, but for what it strikes out, hides or raises."""

    def shown(found: re.Match[str]) -> str:
        if found["code"]:
            return found[0]
        if found["struck"] or found["comment"]:
            return asides.shown(found[0], Look(struck=True, hidden=bool(found["comment"])))
        page = read_page(f"[{found[0]}]", structure=False)
        asides.notice(*page.notices)
        return page.text[1:-1]

    def on_as_many_lines(found: re.Match[str]) -> str:
        """So that a quote's line is the file's."""
        return (kept := shown(found)) + "\n" * (found[0].count("\n") - kept.count("\n"))

    return _MARKDOWN_EFFECTS.sub(on_as_many_lines, text)


def _affected(page: BeautifulSoup, elements: str, declaration: str) -> list[Tag]:
    styled = re.compile(rf"(?<![\w-])(?:{declaration})", re.IGNORECASE)
    found = [*page.select(elements), *page.find_all(style=styled)]
    sheets = _NOT_IN_FORCE.sub("", "".join(each.string or "" for each in page.find_all("style")))
    rules = (rule.partition("{") for rule in sheets.split("}"))
    for selector in [selector for selector, _, body in rules if styled.search(body)][:MAX_STYLE_RULES]:
        with suppress(SelectorSyntaxError, NotImplementedError):  # a browser also passes over those
            found += page.select(selector)
    # A page that hides itself whole is shown by its script.
    return [each for each in found if each.name not in ("html", "body")]


def apply_styles(page: BeautifulSoup) -> list[str]:
    notices = []
    for effect, found in [(effect, _affected(page, *signs)) for effect, signs in _EFFECTS.items()]:
        for element in {id(each): each for each in found}.values():
            if effect in (HIDDEN, STRUCK):
                notices += [effect] * bool(element.get_text().strip())
                element.clear()
                element.attrs.pop("value", None)
            elif element.name not in ("td", "th", "tr"):
                element.string = (raised if effect == "raised" else lowered)(element.get_text())
    return list(dict.fromkeys(notices))


def _fill_in_fields(page: BeautifulSoup) -> None:
    for field in page.find_all("input"):
        kind = str(field.get("type", "")).lower()
        if kind in ("checkbox", "radio"):
            field.replace_with(f" {CHECKED if field.has_attr('checked') else UNCHECKED} ")
        elif kind not in ("hidden", "password", "submit", "button", "reset"):
            field.replace_with(f" {field.get('value', '')} ")
    for choice in page.find_all("select"):
        chosen = choice.select("option[selected]") or choice.select("option", limit=1)
        choice.replace_with(f" {', '.join(next(each.stripped_strings, '') for each in chosen)} ")


def _number(ordered: Tag) -> None:
    number, form = _count(ordered, "start", 1), _LIST_FORMS.get(str(ordered.get("type")))
    for item in (each for each in ordered.find_all("li") if each.find_parent(["ol", "ul"]) is ordered):
        number = _count(item, "value", number)
        _prefix(item, f"({written(number, form)})" if form else f"{number}.")
        number += 1


def _align(table: Tag) -> None:
    """Gives each row every column. A cell that spans rows speaks for each of them."""
    above: dict[int, tuple[int, str]] = {}  # column → the last row, and the text
    for number, row in enumerate(each for each in table.find_all("tr") if each.find_parent("table") is table):
        cells = row.find_all(["td", "th"], recursive=False)
        above = {column: each for column, each in above.items() if each[0] >= number}
        if len(cells) + len(above) < 2 or row.find("tr"):  # it only lays the page out
            continue
        texts = {column: text for column, (_, text) in above.items()}
        column = 0
        for cell in cells:
            for part in range(min(_count(cell, "colspan", 1) or 1, _MAX_SPAN)):
                while column in texts:
                    column += 1
                texts[column] = "" if part else row_text([_text_of(cell)])
                above[column] = (number + _count(cell, "rowspan", 1) - 1, texts[column])
        row.string = " | ".join(texts.get(each, "") for each in range(max(texts) + 1))


def _count(element: Tag, attribute: str, default: int) -> int:
    given = str(element.get(attribute))
    return int(given) if re.fullmatch("[0-9]{1,6}", given) else default


def _prefix(element: Tag, mark: str) -> None:
    if first := next((each for each in element.find_all(string=True) if each.strip()), None):
        first.insert_before(f"{mark} ")
