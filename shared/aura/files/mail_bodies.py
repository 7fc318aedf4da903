"""A letter's text: decoded, and in the one of its forms that says what a person sees."""

import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from email.message import Message
from itertools import pairwise

from aura.errors import Invalid
from aura.files.encodings import charset_of, declared_charset
from aura.files.formatting import HIDDEN, STRUCK
from aura.files.mail_lines import BodyLine, flowed_lines, html_lines, plain_lines
from aura.files.quoted_replies import Purpose, Voices, voices_in
from aura.files.typed_answers import TAKEN, UNTOLD

_DIFFERS = "its plain text says something else than its HTML; the HTML was read, as a mail program shows it"
_MISLABELLED = "it is labelled as Western text, which it cannot be, and was read as {}"
_WESTERN = ("iso-8859-1", "latin1", "latin-1")
_NO_WESTERN_WORD = re.compile(rb"[\xc0-\xff]{5}")
_LINKS = re.compile(r"(?:https?://|mailto:|cid:|tel:)[^\s>\]]*|\[image:[^\]\n]*\]")
_LIST_NUMBER = re.compile(r"^[> ]*(?:\d+\.|\(\w+\)) ", re.MULTILINE)
_NUMBER = re.compile(r"\d+[⁰¹²³⁴⁵⁶⁷⁸⁹₀-₉]*")
_SAME_FROM = 0.8  # the share of the HTML's words that the plain text must have


def is_body(part: Message) -> bool:
    attached = part.get_filename() or part.get_content_disposition() == "attachment"
    return part.get_content_type() in ("text/plain", "text/html") and not attached


def children(part: Message) -> list[Message]:
    inner = part.get_payload()
    if part.get_content_maintype() != "multipart" or not isinstance(inner, list):
        return []
    return [each for each in inner if isinstance(each, Message)]


def leaves(part: Message) -> Iterator[Message]:
    if not (inner := children(part)):
        yield part
    for child in inner:
        yield from leaves(child)


def payload(part: Message) -> bytes:
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _bodies(part: Message, subtype: str) -> list[Message]:
    """Of a text that comes in several forms, the one with that subtype, if there is one."""
    if not (inner := children(part)):
        return [part] if is_body(part) and payload(part).strip() else []
    forms = [found for child in inner if (found := _bodies(child, subtype))]
    if part.get_content_subtype() != "alternative":
        return [each for form in forms for each in form]
    fitting = (form for form in forms if any(each.get_content_subtype() == subtype for each in form))
    return next(fitting, forms[0] if forms else [])


def _tokens(text: str) -> tuple[Counter[str], Counter[str]]:
    """Its numbers and its words."""
    text = _LIST_NUMBER.sub("", _LINKS.sub(" ", text))
    words = re.findall(r"[^\W\d_]+", unicodedata.normalize("NFKC", text).lower())
    return Counter(_NUMBER.findall(text)), Counter(words)


def _needs_columns(text: str) -> bool:
    """Whether it has a table whose figures would run together, or lose their columns, as plain text."""
    rows = [[cell.strip() for cell in line.split("|")] for line in text.split("\n") if " |" in line]
    priced = [row for row in rows if any(re.match(r"\W?\d", cell) for cell in row)]
    return len(rows) > 1 and any(
        "" in row or any(left[-1:].isdigit() and right[:1].isdigit() for left, right in pairwise(row))
        for row in priced
    )


def _chosen(plain: Voices, page: Voices) -> Voices:
    """The plain text, which is tidier, unless it misleads."""
    (numbers, words), (page_numbers, page_words) = _tokens(plain.text), _tokens(page.text)
    left_out = STRUCK in page.notices or HIDDEN in page.notices
    if not (page_numbers or page_words or STRUCK in page.notices):
        return plain
    if (
        (left_out and (numbers - page_numbers or words - page_words))
        or (TAKEN in page.notices and TAKEN not in plain.notices)
        or (_needs_columns(page.text) and " | " not in plain.text)
        or any(not each.isdecimal() for each in page_numbers.keys() - numbers.keys())
    ):
        return page
    if page_numbers.keys() - numbers.keys() or (page_words & words).total() < _SAME_FROM * page_words.total():
        page.notices.append(_DIFFERS)
        return page
    if len(page.forwarded) > len(plain.forwarded):
        return page
    plain.notices += [each for each in page.notices if each in (STRUCK, UNTOLD)]
    return plain


@dataclass
class BodyReader:
    """Of one letter. `encoding` is the user's word."""

    encoding: str | None
    notices: list[str] = field(default_factory=list)

    def decode(self, data: bytes, declared: str | None) -> str:
        # Old mailers put this label on whatever they were given.
        mislabelled = declared in _WESTERN and _NO_WESTERN_WORD.search(data)
        if declared in _WESTERN:
            declared = None if mislabelled else "cp1252" if re.search(rb"[\x80-\x9f]", data) else declared
        charset = charset_of(io.BytesIO(data), declared, self.encoding)
        if notice := charset.doubt or (mislabelled and _MISLABELLED.format(charset.name)):
            self.notices.append(notice)
        return io.TextIOWrapper(io.BytesIO(data), charset.name).read()

    def _lines(self, part: Message) -> tuple[list[BodyLine], list[str]]:
        data, declared = payload(part), part.get_content_charset()
        if part.get_content_subtype() == "html":
            return html_lines(self.decode(data, declared or declared_charset(data)))
        text = self.decode(data, declared)
        if str(part.get_param("format")).lower() == "flowed":
            return flowed_lines(text, str(part.get_param("delsp")).lower() == "yes"), []
        return plain_lines(text), []

    def _form(self, parts: Sequence[Message], purpose: Purpose, sender: str) -> Voices:
        read = [self._lines(each) for each in parts]
        whole = Voices(notices=[notice for _, notices in read for notice in notices])
        bodies = [lines for lines, _ in read]
        if purpose == "forward":  # an attachment may cut the forwarded text in two
            bodies = [[line for lines in bodies for line in (*lines, BodyLine(""))]]
        for voices in (voices_in(lines, purpose, sender) for lines in bodies):
            whole.own = "\n\n".join(filter(None, [whole.own, voices.own]))
            whole.forwarded += voices.forwarded
            whole.notices += voices.notices
        return whole

    def voices(self, letter: Message, purpose: Purpose, sender: str) -> Voices:
        plain, page = _bodies(letter, "plain"), _bodies(letter, "html")
        voices = self._form(plain, purpose, sender)
        if plain == page:
            return voices
        try:
            return _chosen(voices, self._form(page, purpose, sender))
        except Invalid as error:
            voices.notices.append(f"only its plain text was read, and not its HTML: {error.detail}")
            return voices
