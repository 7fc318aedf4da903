"""Every word in a file, in no order: also the quoted mail, comments and deletions that its reader drops."""

import email
import html
import io
import re
import zipfile
from collections.abc import Iterator
from email.header import decode_header
from email.message import Message

from aura.errors import TooLarge

DEEPEST = 5
_TAG = re.compile(r"<[^<>]{1,2000}>")
_MAIL = re.compile(rb"^(?:from|received|content-type|subject):", re.I | re.M)
_NEXT_MAIL = re.compile(rb"^From .*\n", re.M)
_NO_TEXT = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"GIF8")
_ENCODINGS = ("utf-8", "cp1251", "koi8-r", "cp1252", "utf-16-le", "utf-16-be")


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
        yield from _readings(data)
        if depth < DEEPEST and _MAIL.search(data[:4096]):
            for message in _NEXT_MAIL.split(data):
                for part in email.message_from_bytes(message).walk():
                    yield from _headers(part)
                    if "content-transfer-encoding" in part and isinstance(
                        body := part.get_payload(decode=True), bytes
                    ):
                        yield from self.texts(body, depth + 1)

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


def _readings(data: bytes) -> Iterator[str]:
    try:
        texts = [data.decode()] if b"\0" not in data else None
    except UnicodeDecodeError:
        texts = None
    for text in texts or (data.decode(each, errors="ignore") for each in _ENCODINGS):
        yield html.unescape(text)
        if "</" in text:  # a tag may stand between two words, or inside one
            yield from (html.unescape(_TAG.sub(gap, text)) for gap in (" ", ""))
