"""Rich Text Format. The libraries for it drop formatting, and so keep struck-out text as if it held."""

import codecs
import io
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace

from aura.errors import Invalid
from aura.files.documents import document
from aura.files.encodings import charset_of
from aura.files.findings import Findings, Format, Source
from aura.files.formatting import TRACKED, Asides, Comment, Look, raised, table_row, tidy
from aura.files.markup import PageText

MAX_GROUP_DEPTH = 1000

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?|(?P<hex>(?:\\'[0-9a-fA-F]{2}[\r\n]*)+)"
    rb"|\\(?P<sign>.)|(?P<brace>[{}])|(?P<plain>[^\\{}\r\n]+)",
    re.DOTALL,
)
_SIGNS = {
    **{
        "tab": "\t",
        "line": "\n",
        "emdash": "—",
        "endash": "–",
        "bullet": "•",
        "emspace": " ",
        "enspace": " ",
    },
    **{"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "nestcell": " ¦ ", "nestrow": "\n"},
    **{"~": "\xa0", "_": "-", "\\": "\\", "{": "{", "}": "}"},
}
_ENDS_A_PARAGRAPH = frozenset({"par", "sect", "page", "\n", "\r"})
_NO_TEXT = frozenset(
    {"fonttbl", "colortbl", "stylesheet", "info", "pict", "objdata", "fldinst", "listtable", "nonshppict"}
    | {"listoverridetable", "revtbl", "sp", "shprslt", "nonesttables", "xe", "tc", "filetbl"}
)
_APART = re.compile(r"footnote|annotation|atnauthor|shptxt|(header|footer)[lrf]?")
_CODE_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 177: 1255, 178: 1256, 186: 1257}
_CODE_PAGES |= {204: 1251, 238: 1250}


@dataclass
class _Flow:
    """The body, or a note, a margin or a comment."""

    kind: str = ""
    done: list[str] = field(default_factory=list)
    open: list[str] = field(default_factory=list)  # the paragraph or the cell that is being written
    cells: list[str] = field(default_factory=list)
    merged: list[str] = field(default_factory=list)  # how the row's cells continue others
    above: list[str] = field(default_factory=list)

    def end_row(self) -> None:
        for column, how in enumerate(self.merged[: min(len(self.cells), len(self.above))]):
            if how == "clvmrg" and not self.cells[column].strip():
                self.cells[column] = self.above[column]
        if any(map(str.strip, self.cells)):
            self.done.append(table_row(self.cells))
        self.above, self.cells = self.cells, []

    def text(self) -> str:
        return tidy("".join([*self.done, *self.cells, *self.open]))


@dataclass
class _Group:
    flow: _Flow
    look: Look = field(default_factory=Look)
    silent: bool = False
    deleted: bool = False
    in_table: bool = False
    heading: bool = False
    is_label: bool = False
    font: int = 0
    stand_ins: int = 1  # characters that follow each Unicode one, for old readers


class _Reader:
    def __init__(self, asides: Asides, encoding: str | None) -> None:
        self._asides, self._encoding = asides, encoding or "cp1252"
        self._groups, self._apart = [_Group(_Flow())], list[_Flow]()
        self._fonts: dict[int, str] = {}
        self._default_font = self._notes = self._to_skip = 0
        self._optional = False
        self._merged = ""

    def read(self, data: bytes) -> str:
        at, body, is_utf8 = 0, self._groups[0].flow, _has_bare_utf8(data)
        while token := _TOKEN.search(data, at):
            at = token.end()
            if token["brace"]:
                self._brace(token["brace"] == b"{")
                if len(self._groups) == 1:
                    break
            elif token["word"] == b"bin":
                at += max(0, int(token["number"] or 0))
            elif name := token["word"] or token["sign"]:
                self._control(name.decode("latin-1"), int(token["number"] or 1))
            elif not self._groups[-1].silent:
                escaped = bytes.fromhex((token["hex"] or b"").replace(b"\\'", b"").decode())
                self._bytes(token["plain"] or escaped, "utf-8" if token["plain"] and is_utf8 else None)
        if len(self._groups) > 1:
            raise Invalid("it is cut short: its groups do not close. Get a whole copy")
        return self._assembled(body)

    def _assembled(self, body: _Flow) -> str:
        texts, author = [body.text()], None
        for flow in self._apart:
            if flow.kind == "atnauthor":
                author = flow.text()
            elif flow.kind == "annotation":
                self._asides.comments.append(Comment(author, _paired(flow.text())))
            else:
                texts.append(flow.text())
        return _paired(tidy("\n\n".join(dict.fromkeys(texts))))

    def _brace(self, opens: bool) -> None:
        self._to_skip = 0
        if not opens:
            self._groups.pop()
        elif len(self._groups) > MAX_GROUP_DEPTH:
            raise Invalid(f"its groups lie over {MAX_GROUP_DEPTH:,} deep")
        else:
            self._groups.append(replace(self._groups[-1]))

    def _bytes(self, data: bytes, encoding: str | None) -> None:
        data, self._to_skip = data[self._to_skip :], max(0, self._to_skip - len(data))
        self._write(
            data.decode(encoding or self._fonts.get(self._groups[-1].font, self._encoding), "replace")
        )

    def _write(self, text: str) -> None:
        group = self._groups[-1]
        if group.is_label:
            text = re.sub("[·\uf000-\uf8ff]", "-", text).replace("\t", " ")
        if not (group.silent or group.deleted):
            group.flow.open.append(self._asides.shown(text, group.look))

    def _control(self, name: str, number: int) -> None:
        group, optional, self._optional = self._groups[-1], self._optional, name == "*"
        if _APART.fullmatch(name) and not group.silent:
            group.flow, group.look, group.in_table = _Flow(name), Look(), False
            self._apart.append(group.flow)
        elif name in _NO_TEXT or (optional and name != "shpinst"):
            group.silent = True
        elif name == "u":
            self._write(chr(number % 65536))
            self._to_skip = group.stand_ins
        elif name in _SIGNS:
            self._write(_SIGNS[name])
        elif name == "chftn" and not group.silent:
            self._notes += group.flow.kind != "footnote"
            group.flow.open.append(raised(str(self._notes)))
        else:
            self._font(group, name, number)
            if not group.silent:
                self._format(group, name, number)
                self._structure(group, name, number)

    def _font(self, group: _Group, name: str, number: int) -> None:
        if name in ("f", "deff"):
            group.font = number
            self._default_font = number if name == "deff" else self._default_font
        elif name == "fcharset" and number in _CODE_PAGES:
            self._fonts[group.font] = f"cp{_CODE_PAGES[number]}"
        elif name == "ansicpg":
            with suppress(LookupError):
                self._encoding = codecs.lookup(f"cp{number}").name
        elif name == "uc":
            group.stand_ins = number

    def _format(self, group: _Group, name: str, number: int) -> None:
        match name:
            case "strike" | "striked":
                group.look = group.look._replace(struck=bool(number))
            case "v":
                group.look = group.look._replace(hidden=bool(number))
            case "super" | "up":
                group.look = group.look._replace(shift="raised" if number else None)
            case "sub" | "nosupersub":
                group.look = group.look._replace(shift="lowered" if name == "sub" and number else None)
            case "plain":
                group.look, group.deleted, group.font = Look(), False, self._default_font
            case "deleted" | "revised":
                group.deleted = bool(number) if name == "deleted" else group.deleted
                self._asides.notice(*[TRACKED] * bool(number))
            case "listtext" | "pntext":
                group.is_label = True

    def _structure(self, group: _Group, name: str, number: int) -> None:
        flow = group.flow
        if name in ("pard", "intbl"):
            group.in_table, group.heading = name == "intbl", False
        elif name == "outlinelevel":
            group.heading = number < 9
        elif name in _ENDS_A_PARAGRAPH and group.in_table:
            flow.open.append("\n\n")
        elif name in _ENDS_A_PARAGRAPH:
            text, flow.open = "".join(flow.open).strip(), []
            flow.done.append(f"{chr(10) * bool(flow.above)}{'# ' * (group.heading and bool(text))}{text}\n\n")
            flow.above = []
        elif name == "cell":
            flow.cells.append("".join(flow.open))
            flow.open = []
        elif name == "row":
            flow.end_row()
        elif name == "trowd":
            flow.merged = []
        elif name in ("clvmrg", "cellx"):
            flow.merged += [self._merged] * (name == "cellx")
            self._merged = name


def _has_bare_utf8(data: bytes) -> bool:
    """A program that fills in a template may paste UTF-8 into it, whatever its code page."""
    with suppress(Invalid):
        return not data.isascii() and charset_of(io.BytesIO(data)).name == "utf-8"
    return False


def _paired(text: str) -> str:
    """RTF writes a rare character as two UTF-16 halves."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\xad", "")


def rtf_text(data: bytes) -> PageText:
    asides = Asides()
    return PageText(_Reader(asides, None).read(data), list(asides.notices))


def rtf(source: Source) -> Findings:
    yield Format("RTF")
    data, asides = source.whole().removeprefix(codecs.BOM_UTF8).lstrip(), Asides()
    if not data.startswith(b"{\\rtf"):
        raise Invalid("it is damaged, or is no .rtf file")
    yield from document(source, _Reader(asides, source.options.encoding).read(data), asides)
