"""Bytes of a text file, as people's editors save them."""

import codecs
import re

from aura.domain.errors import Invalid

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
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None) or _unmarked(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise Invalid(f"it looks like {encoding}, but byte {error.start} is not; save it as UTF-8") from None
    if len(re.findall("[\x00-\x08\x0e-\x19]", text[:_SAMPLE_BYTES])) > max(
        3, len(text[:_SAMPLE_BYTES]) // 100
    ):
        raise Invalid("it is not a text file")
    return text.replace("\r\n", "\n").replace("\r", "\n")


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
    letters = b" ".join(re.findall(rb"[\xc0-\xff]{2,}", data)[:5000])
    accents = len(re.findall(rb"[A-Za-z][\xc0-\xff]|[\xc0-\xff][A-Za-z]", sample))
    if len(letters) <= accents:
        return "cp1252"

    def russian(name: str) -> int:
        text = letters.decode(name)
        return sum(map(text.lower().count, _COMMON_RUSSIAN)) + sum(map(text.count, _COMMON_RUSSIAN)) // 2

    return max(("cp1251", "koi8-r"), key=russian)
