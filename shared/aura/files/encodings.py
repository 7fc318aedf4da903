"""Bytes of a text file, as people's editors save them."""

import codecs
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from aura.domain.files import MAX_WHOLE_BYTES, size_text
from aura.errors import Invalid

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_COMMON_RUSSIAN = "оеаинтсрвл"
_SAMPLE_BYTES = 65_536


def decoded(data: bytes) -> str:
    encoding = _encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise _damaged(encoding, error.start) from None
    _require_text(text)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def encoding_of(path: Path) -> str:
    """Reads the file through, a block at a time, so that none of a damaged one is taken in."""
    with path.open("rb") as file:
        sample = file.read(_SAMPLE_BYTES)
        while len(sample) < 4 * _SAMPLE_BYTES and (block := file.read(_SAMPLE_BYTES)):
            if not block.isascii() or not sample[-1:].isascii():
                sample += block
        encoding = _encoding(sample)
        _require_text(sample.decode(encoding, errors="replace"))
        file.seek(0)
        decoder, done = codecs.getincrementaldecoder(encoding)(), 0
        try:
            while block := file.read(_SAMPLE_BYTES):
                decoder.decode(block)
                done += len(block)
            decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            raise _damaged(encoding, done + error.start) from None
    return encoding


def lines_of(file: TextIO) -> Iterator[str]:
    while line := file.readline(MAX_WHOLE_BYTES):
        if len(line) == MAX_WHOLE_BYTES:
            raise Invalid(f"it has a line of over {size_text(MAX_WHOLE_BYTES)}; split it")
        yield line


def share_read(file: TextIO) -> float:
    return os.lseek(file.fileno(), 0, os.SEEK_CUR) / (os.fstat(file.fileno()).st_size or 1)


def _encoding(data: bytes) -> str:
    return next((name for mark, name in _MARKS if data.startswith(mark)), None) or _unmarked(data)


def _damaged(encoding: str, offset: int) -> Invalid:
    return Invalid(f"it looks like {encoding}, but byte {offset} is not; save it as UTF-8")


def _require_text(text: str) -> None:
    if len(re.findall("[\x00-\x08\x0e-\x19]", text[:_SAMPLE_BYTES])) > max(
        3, len(text[:_SAMPLE_BYTES]) // 100
    ):
        raise Invalid("it is not a text file")


def _unmarked(data: bytes) -> str:
    sample = data[:_SAMPLE_BYTES]
    for high_bytes, name in ((sample[1::2], "utf-16-le"), (sample[::2], "utf-16-be")):
        if 0 in high_bytes and high_bytes.count(0) + high_bytes.count(4) > 0.8 * len(high_bytes):
            return name
    as_utf8 = data.decode("utf-8", errors="replace")
    broken = as_utf8.count("\ufffd") - data.count("\ufffd".encode())
    # A file that is mostly UTF-8 is a damaged one, not one in another encoding.
    if 2 * broken <= len(as_utf8) - len(as_utf8.encode("ascii", errors="ignore")):
        return "utf-8"
    letters = b" ".join(re.findall(rb"[\x80-\xff]{2,}", data)[:5000])
    accents = len(re.findall(rb"[A-Za-z][\xc0-\xff]|[\xc0-\xff][A-Za-z]", sample))
    if len(letters) <= accents:
        return "cp1252"

    def russian(name: str) -> int:
        text = letters.decode(name, errors="replace")
        return sum(map(text.lower().count, _COMMON_RUSSIAN)) + sum(map(text.count, _COMMON_RUSSIAN)) // 2

    return max(("cp1251", "koi8-r", "cp866"), key=russian)


def plain_utf8(path: Path) -> str:
    """For policies and mappings, whose encoding is never guessed."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise Invalid(f"{path.name} is not UTF-8 at byte {error.start}; save it as UTF-8") from None
