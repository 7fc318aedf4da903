"""Every word in a file, in no order: also the quoted mail, comments and deletions that its reader drops."""

import email
import html
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from email.header import decode_header
from email.message import Message

from aura.errors import TooLarge

DEEPEST = 5
_TAG = re.compile(r"<[^<>]{1,2000}>")
_MAIL = re.compile(rb"^(?:from|received|content-type|subject):", re.I | re.M)
_NEXT_MAIL = re.compile(rb"^From .*\n", re.M)
_NO_TEXT = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"GIF8")
_ENCODINGS = ("utf-8", "cp1251", "koi8-r", "cp1252", "utf-16-le", "utf-16-be")
_OLE = b"\xd0\xcf\x11\xe0"
_PACKED_RTF = "__substg1.0_10090102"  # the stream of an Outlook message
_ODF_SPACE = re.compile(r"<text:(?:s|tab|line-break)\b[^<>]*/>|</text:[ph]>")
_RTF_TOKEN = re.compile(
    rb"\\u(-?\d{1,6}) ?(?:\\'[0-9a-f]{2}|\?)?|\\'([0-9a-f]{2})|\\([a-z]+)-?\d* ?|\\(.)|([^\\{}\r\n]+)",
    re.I | re.S,
)
_RTF_GAPS = {
    b"par",
    b"line",
    b"tab",
    b"cell",
    b"row",
    b"sect",
    b"page",
    b"~",
    b"*",
    b"\n",
    b"\r",
    b"footnote",
}
_RTF_GAPS |= {b"author", b"operator", b"title", b"company", b"atnauthor"}
_RTF_PAGE = re.compile(rb"\\ansicpg(\d{3,4})")


class Leftovers:
    """`room` is how many bytes it will still look at, packed or not. Past that, it raises TooLarge."""

    def __init__(self, room: int) -> None:
        self.room = room

    def _spend(self, size: int, depth: int) -> None:
        if size > self.room or depth > DEEPEST:
            raise TooLarge("it is too large or too deep to be searched")
        self.room -= size

    def texts(self, data: bytes, depth: int = 0) -> Iterator[str]:
        if data.startswith(_NO_TEXT):
            return
        self._spend(len(data), depth)
        if data.startswith(b"PK\x03\x04"):
            yield from self._unzipped(data, depth)
            return
        if data.startswith(_OLE):
            yield from self._streams(data, depth)
        elif data.lstrip().startswith(rb"{\rtf"):
            yield from _rtf_readings(data)
        yield from _readings(data)
        if depth < DEEPEST and _MAIL.search(data[:4096]):
            for message in _NEXT_MAIL.split(data):
                for part in email.message_from_bytes(message).walk():
                    yield from _headers(part)
                    if "content-transfer-encoding" in part and isinstance(
                        body := part.get_payload(decode=True), bytes
                    ):
                        yield from self.texts(body, depth + 1)

    def _streams(self, data: bytes, depth: int) -> Iterator[str]:
        """Of a .msg, .doc or .xls, where each lies in scattered sectors."""
        import olefile
        from compressed_rtf import decompress

        with olefile.OleFileIO(io.BytesIO(data)) as file:
            for path in file.listdir():
                stream = file.openstream(path).read()
                if path[-1] == _PACKED_RTF:
                    self._spend(9 * len(stream), depth)  # the most that it can unpack to
                    stream = decompress(stream)
                elif path[-1] in ("Workbook", "Book"):
                    yield from _cells(data)
                yield from self.texts(stream, depth + 1)
                # A text may start at an odd byte, and in a workbook its flags then read as a letter.
                for start in (0, 1):
                    yield stream[start:].decode("utf-16-le", "ignore").replace("\u0100", " ")

    def _unzipped(self, data: bytes, depth: int) -> Iterator[str]:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in archive.infolist():
                yield member.filename
                self._spend(member.file_size, depth)  # before it is unpacked
                self.room += member.file_size
                yield from self.texts(archive.read(member), depth + 1)


def _headers(part: Message) -> Iterator[str]:
    for value in part.values():
        for word, _ in decode_header(value):
            yield from _readings(word) if isinstance(word, bytes) else ()


def _cells(data: bytes) -> Iterator[str]:
    """A workbook's records may cut a text anywhere."""
    from python_calamine import CalamineError, CalamineWorkbook

    with suppress(CalamineError):  # its bytes are searched all the same
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in book.sheet_names:
            rows = book.get_sheet_by_name(name).iter_rows()
            yield "\n".join(cell for row in rows for cell in row if isinstance(cell, str) and cell)


def _rtf_readings(data: bytes) -> Iterator[str]:
    """Each font may have a code page of its own, so the likely ones are all tried."""
    tokens = _RTF_TOKEN.findall(data)
    declared = [f"cp{int(each)}" for each in _RTF_PAGE.findall(data[:1000])]
    for encoding in dict.fromkeys([*declared, "cp1251", "cp1252"]):
        pieces, pending = list[str](), bytearray()
        with suppress(LookupError):
            for code, byte, word, sign, text in tokens:
                if code:
                    pieces += [pending.decode(encoding, "ignore"), chr(int(code) % 0x10000)]
                    pending.clear()
                else:
                    pending += bytes.fromhex(byte.decode()) + text + b" " * ((word or sign) in _RTF_GAPS)
            yield from _untagged("".join([*pieces, pending.decode(encoding, "ignore")]))


def _readings(data: bytes) -> Iterator[str]:
    try:
        texts = [data.decode()] if b"\0" not in data else None
    except UnicodeDecodeError:
        texts = None
    for text in texts or (data.decode(each, errors="ignore") for each in _ENCODINGS):
        yield from _untagged(text)


def _untagged(text: str) -> Iterator[str]:
    yield html.unescape(text)
    if "</" in text:  # a tag may stand between two words, or inside one
        spaced = _ODF_SPACE.sub(" ", text)
        yield from (html.unescape(_TAG.sub(gap, spaced)) for gap in (" ", ""))
