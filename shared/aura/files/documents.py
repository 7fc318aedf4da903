"""Documents as signals. Ids come from the text, so a copy in any encoding adds nothing."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, TextIO

from aura.errors import Invalid
from aura.files import whatsapp
from aura.files.encodings import STATEMENT_MARK
from aura.files.file_dates import date_in_name
from aura.files.findings import FileNotice, Findings, Format, FoundSignal, Source, content_id, label
from aura.files.formatting import TRACKED, Asides, Comment
from aura.files.markup import markdown_shown, read_page
from aura.language.text import shortened

PIECE_CHARACTERS = 1_000_000  # a longer text is several signals
_QUOTED_CHARACTERS = 200


def document(
    source: Source,
    text: str,
    asides: Asides,
    written: datetime | None = None,
    pages: Sequence[int] = (),
    ocr_pages: Sequence[int] = (),
) -> Findings:
    """`pages` holds the offset at which each page starts, and `ocr_pages` counts from 1."""
    yield from (FileNotice(source.where, each) for each in asides.notices)
    if not (text.strip() or asides.comments):
        raise Invalid("it holds no text")
    metadata: dict[str, Any] = {"unaccepted_changes": True} if TRACKED in asides.notices else {}
    metadata |= {"ocr": True} if ocr_pages else {}
    start = 0
    while text[start:].strip():
        end = start + PIECE_CHARACTERS
        if end < len(text):
            end = text.rfind("\n", start + PIECE_CHARACTERS // 2, end) + 1 or end
        where = {"pages": [each - start for each in pages], "ocr_pages": list(ocr_pages)} if pages else {}
        yield _piece(source, text[start:end].rstrip(), written, where, metadata)
        start = end
    yield from _comments(source, asides.comments, written)


def _comments(source: Source, comments: Sequence[Comment], written: datetime | None) -> Findings:
    """A remark in the margin is no term of the document, so it can be found but no model reads it."""
    if comments:
        yield FileNotice(
            source.where, f"its comments ({len(comments)}) are kept apart from its text, for search"
        )
    for author, text, about in comments:
        about = shortened(" ".join(about.split()), _QUOTED_CHARACTERS)
        said = f"Comment{f' on “{about}”' * bool(about)}: {text.strip()}"[:PIECE_CHARACTERS]
        found = _piece(source, said, written, {}, {"comment": True})
        yield found._replace(
            signal=found.signal | {"interpret": False, "speaker": label(author or "") or None}
        )


def _piece(
    source: Source, text: str, written: datetime | None, where: dict[str, Any], metadata: dict[str, Any]
) -> FoundSignal:
    # A file edited in place keeps its origin, and so corrects itself.
    said = source.letter or {
        "origin": source.options.origin or f"file:{label(source.name)}#{content_id(source.address)[:6]}",
        "occurred_at": source.options.as_of
        or date_in_name(source.name)
        or (written or source.modified).isoformat(),
    }
    by = source.letter["origin"] if source.letter else source.options.origin
    signal = {"id": f"file-{content_id(by, text)}", **said, "text": text, "metadata": metadata}
    return FoundSignal(source.at(**where), signal)


def _pieces(file: TextIO) -> Iterator[tuple[int, str]]:
    line = 1
    while piece := file.read(PIECE_CHARACTERS) + file.readline(PIECE_CHARACTERS):
        if piece.strip():
            yield line, piece
        line += piece.count("\n")


def _plain(source: Source, encoding: str, title: str) -> Findings:
    yield Format(f"{title} in {encoding}")
    line, asides = 0, Asides()
    with source.path.open(encoding=encoding) as file:
        for line, piece in _pieces(file):
            shown = markdown_shown(piece, asides) if title == "Markdown" else piece
            blank_lines = shown[: len(shown) - len(shown.lstrip())].count("\n")
            if shown.strip():
                yield _piece(source, shown.strip(), None, {"line": line + blank_lines}, {})
    yield from (FileNotice(source.where, each) for each in asides.notices)
    if not line:
        raise Invalid("it is empty")


def text(source: Source) -> Findings:
    encoding = source.encoding
    with source.path.open(encoding=encoding) as file:
        if file.read(100).lstrip().startswith(STATEMENT_MARK):
            from aura.files.bank_statements import statement

            return statement(source)
    if not source.letter and whatsapp.is_chat(source, encoding):
        return whatsapp.chat(source, encoding)
    return _plain(source, encoding, "text")


def markdown(source: Source) -> Findings:
    return _plain(source, source.encoding, "Markdown")


def html(source: Source) -> Findings:
    source.require_modest()
    page = source.path.read_text(source.encoding)
    if not source.letter and 'class="history"' in page and 'class="message ' in page:
        from aura.files.telegram import page_of_chat

        yield from page_of_chat(source, page)
    else:
        yield Format("HTML")
        text, notices = read_page(page)
        yield from document(source, text, Asides(dict.fromkeys(notices)))
