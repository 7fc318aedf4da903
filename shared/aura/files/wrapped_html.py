"""The HTML that Outlook keeps inside a message's RTF, as MS-OXRTFEX lays down."""

import re
from html import escape
from itertools import groupby
from typing import NamedTuple

_TOKEN = re.compile(
    rb"\\'(?P<byte>[0-9a-fA-F]{2})|\\(?P<word>[a-zA-Z]+)(?P<number>-?\d{1,9})? ?|\\(?P<sign>.)"
    rb"|(?P<brace>[{}])|(?P<text>[^\\{}\r\n]+)",
    re.DOTALL,
)
_FONT = re.compile(rb"\\f(\d+)[^;{}]{0,60}?\\fcharset(\d+)")
_CHARSETS = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 186: 1257, 204: 1251, 238: 1250}
_SIGNS = {
    b"par": "\n", b"line": "\n", b"tab": "\t", b"lquote": "‘", b"rquote": "’", b"ldblquote": "“",
    b"rdblquote": "”", b"bullet": "•", b"endash": "–", b"emdash": "—", b"~": "\xa0", b"_": "-",
    b"{": "{", b"}": "}", b"\\": "\\",
}  # fmt: skip
_NO_HTML = (b"fonttbl", b"colortbl", b"stylesheet", b"info", b"pict", b"pntext", b"*")


class _WrapperGroup(NamedTuple):
    page: int
    skipped: bool = False
    rtf_only: bool = False
    in_tag: bool = False
    fallback: int = 1  # how many characters stand in for a \u


def html_in_rtf(rtf: bytes) -> str:
    """Empty if the RTF wraps none."""
    if rb"\fromhtml" not in rtf[:500]:
        return ""
    page = int(found[1]) if (found := re.search(rb"\\ansicpg(\d+)", rtf[:500])) else 1252
    fonts = {int(font): _CHARSETS.get(int(charset), page) for font, charset in _FONT.findall(rtf)}
    outer, group, spare = list[_WrapperGroup](), _WrapperGroup(page), 0
    pieces: list[tuple[str, bool, bytes]] = []  # each with its encoding, and whether it is markup
    for token in _TOKEN.finditer(rtf):
        word, number = token["word"] or token["sign"], int(token["number"] or 1)
        data, encoding = b"", f"cp{page if group.in_tag else group.page}"
        if token["brace"] == b"{":
            outer.append(group)
        elif token["brace"]:
            group, spare = outer.pop() if outer else group, 0
        elif word in _NO_HTML:
            group = group._replace(skipped=True)
        elif word == b"htmltag":
            group = group._replace(skipped=False, rtf_only=False, in_tag=True)
        elif word == b"htmlrtf":
            group = group._replace(rtf_only=bool(number))
        elif word == b"f":
            group = group._replace(page=fonts.get(number, page))
        elif word == b"uc":
            group = group._replace(fallback=number)
        elif word == b"u":
            data, encoding, spare = (number % 0x10000).to_bytes(2, "little"), "utf-16-le", group.fallback
        elif word:
            data, encoding = _SIGNS.get(word, "").encode(), "utf-8"
        else:
            data = token["text"] or bytes.fromhex(token["byte"].decode())
            data, spare = data[spare:], max(0, spare - len(data))
        if data and not (group.skipped or group.rtf_only):
            pieces.append((encoding, group.in_tag, data))
    runs = (
        (in_tag, b"".join(each[2] for each in run).decode(encoding, "replace"))
        for (encoding, in_tag), run in groupby(pieces, key=lambda piece: piece[:2])
    )
    return "".join(text if in_tag else escape(text, quote=False) for in_tag, text in runs)
