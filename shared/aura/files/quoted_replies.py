"""Tells a letter's own words from the earlier letters that it quotes."""

import re

from bs4 import BeautifulSoup

_PREFIX = re.compile(
    r"(?<!\w)(?:(?P<forward>fwd?|пересл|tr|wg)|re(?:\[\d+\])?|отв|ответ|aw)\.?\s*:", re.IGNORECASE
)
_FORWARDED = re.compile(
    r"^[^>\n]*(forwarded message|пере(сылаем|адресованн|сланн)\w+ (сообщени|письм))", re.I | re.M
)
# After one of these, all the rest is an earlier letter.
_EARLIER_LETTER = re.compile(
    r"^[ \t]*-{2,} ?(original message|исходное сообщение|оригинальное сообщение) ?-{2,}"
    r"|^(_{10,}\s+)?\*?(from|от|от кого):.+\n+(.+\n+)?\*?(sent|date|отправлено|дата):",
    re.IGNORECASE | re.MULTILINE,
)
_WHO_WROTE = re.compile(
    r"(\bwrote|\bwrites|пишет|писал\(?а?\)?[^:]*|\d\d:\d\d.*@[^:]*|<\S+@\S+>)\s*:$", re.IGNORECASE
)
_QUOTED_HTML = "blockquote, .gmail_quote, .gmail_attr, .yahoo_quoted, .moz-cite-prefix"


def quotes_earlier(subject: str, in_reply: bool, text: str) -> bool:
    """Only a reply does. What a person passes on is the point of the letter, and is kept."""
    prefix = _PREFIX.search(subject)
    if (prefix and prefix["forward"]) or _FORWARDED.search(_EARLIER_LETTER.split(text, 1)[0]):
        return False
    return in_reply or bool(prefix)


def own_html(html: str) -> str:
    page = BeautifulSoup(html, "html.parser")
    for quoted in page.select(_QUOTED_HTML):
        quoted.replace_with(BeautifulSoup("<p>&gt;</p>", "html.parser"))
    return str(page)


def own_words(text: str) -> str:
    if earlier := _EARLIER_LETTER.search(text):
        text = text[: earlier.start()]
    kept: list[str] = []
    for line in text.split("\n"):
        if not line.lstrip().startswith(">"):
            kept.append(line.rstrip())
            continue
        while kept and not kept[-1]:
            kept.pop()
        if kept and _WHO_WROTE.search(kept[-1][-300:]):
            undated = not re.search(r"\d{4}", kept.pop())
            if undated and kept and re.match(r"On .*\d{4}", kept[-1]):
                kept.pop()  # the line was wrapped
        kept.append("")
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip()
