"""Bytes as text. A declared charset wins, then the user's `--encoding`; chardet names the rest."""

import codecs
import io
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO, NamedTuple, TextIO

from aura.domain.files import MAX_WHOLE_BYTES, size_text, text_encoding
from aura.errors import Invalid

# What offices save today. Each rarer code page would only add wrong answers for short texts.
_CANDIDATES = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (*range(1250, 1258), 866, 932, 949)),
    *("koi8-r", "iso8859-7", "euc-jp", "gb18030", "big5"),
)
STATEMENT_MARK = "1CClientBankExchange"
_STATEMENT_CHARSETS = {b"Windows": "cp1251", b"DOS": "cp866"}
_SURE_FROM = 0.1  # chardet's confidence
_CREDIBLE_FROM = 0.001  # damaged UTF-8 scores less
_BLOCK_BYTES = 65_536
_CONTROL = re.compile(rb"[\x00-\x04]")
_NON_LATIN_WORD = re.compile(rb"[^\s\x80-\xff]{0,20}[\x80-\xff]{2}\S*")


class Charset(NamedTuple):
    name: str
    sure: bool = True

    @property
    def doubt(self) -> str | None:
        text = (
            f"its encoding is not stated, and was taken for {self.name}; if it reads wrong, give --encoding"
        )
        return None if self.sure else text


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    """None ends inside a character, unless the file has no ASCII for a long way."""
    file.seek(0)
    while block := file.read(_BLOCK_BYTES):
        while not block[-1:].isascii() and len(block) < 2 * _BLOCK_BYTES and (more := file.read(1)):
            block += more
        yield block


def _sample(file: BinaryIO) -> bytes:
    """chardet judges by the opening, which may be all ASCII. So it is shown the words that tell."""
    sample = b""
    for block in _blocks(file):
        if not sample and _CONTROL.search(block.rstrip(b"\0")):  # UTF-16, or no text at all
            return block
        if not block.isascii():
            sample += b" " * bool(sample) + b" ".join(_NON_LATIN_WORD.findall(block))
        if len(sample) > _BLOCK_BYTES:
            break
    return sample


def _require_fit(file: BinaryIO, charset: Charset) -> Charset:
    """Reads the file through, so that none of a damaged one is taken in."""
    decoder, done = codecs.getincrementaldecoder(charset.name)(), 0
    try:
        for block in _blocks(file):
            decoder.decode(block)
            done += len(block)
        decoder.decode(b"", final=True)
    except UnicodeError as error:
        offset = done + getattr(error, "start", 0)
        raise Invalid(f"byte {offset} is not {charset.name}; give --encoding, or save it as UTF-8") from None
    return charset


def charset_of(file: BinaryIO, declared: str | None = None, given: str | None = None) -> Charset:
    """`declared` is the file's own word, and `given` the user's. Plain signs of Unicode outrank both."""
    import chardet  # slow to load

    found = chardet.detect(
        _sample(file), include_encodings=_CANDIDATES, no_match_encoding=None, empty_input_encoding="cp1252"
    )
    name, confidence = found["encoding"] and codecs.lookup(found["encoding"]).name, found["confidence"]
    if not (name or "").startswith("utf"):
        with suppress(ValueError):  # a name that nobody knows, or that does not fit the bytes
            return _require_fit(file, Charset(text_encoding(declared or "")))
        if given:
            return _require_fit(file, Charset(given))
    if not name:
        raise Invalid("it is not a text file")
    if name == "cp1252" and all(block.isascii() for block in _blocks(file)):
        return Charset("utf-8")
    if confidence < _CREDIBLE_FROM:
        raise Invalid("its encoding cannot be told, or it is damaged; give --encoding, or save it as UTF-8")
    # Capitals in Windows-1251 are small letters in KOI8-R.
    return _require_fit(file, Charset(name, confidence >= _SURE_FROM and name != "koi8-r"))


def declared_charset(page: bytes) -> str | None:
    """Of an HTML page."""
    from bs4.dammit import EncodingDetector

    return EncodingDetector.find_declared_encoding(page, is_html=True, search_entire_document=True)


def statement_charset(head: bytes) -> str | None:
    """Of a 1C bank statement. A line that is not itself in the charset that it names is out of date."""
    if not head.lstrip().startswith(STATEMENT_MARK.encode()):
        return None
    plain = head.replace(b" ", b"")
    for word, name in _STATEMENT_CHARSETS.items():
        if re.search("(?im)^Кодировка=".encode(name) + word, plain):
            return name
    return None


def decoded(data: bytes, declared: str | None = None, given: str | None = None) -> str:
    return io.TextIOWrapper(io.BytesIO(data), charset_of(io.BytesIO(data), declared, given).name).read()


def lines_of(file: TextIO) -> Iterator[str]:
    while line := file.readline(MAX_WHOLE_BYTES):
        if len(line) == MAX_WHOLE_BYTES:
            raise Invalid(f"it has a line of over {size_text(MAX_WHOLE_BYTES)}; split it")
        yield line


def share_read(file: TextIO) -> float:
    return os.lseek(file.fileno(), 0, os.SEEK_CUR) / (os.fstat(file.fileno()).st_size or 1)
