"""Workbooks, told apart by their contents: banks and 1C give the name .xls to all kinds of tables."""

import re
from collections.abc import Iterable
from dataclasses import replace
from zipfile import ZipFile

from aura.errors import Invalid
from aura.files import ods, xlsx, xml_spreadsheets
from aura.files.archives import require_bounded
from aura.files.delimited import delimited
from aura.files.encodings import charset_of, declared_charset
from aura.files.findings import FileNotice, Findings, Format, Source
from aura.files.kinds import suffix_of
from aura.files.sheets import Sheet, grid_of
from aura.files.tables import tables

_HEAD_BYTES = 8192
_ZIP = b"PK"
_BINARY = re.compile(
    rb"\xd0\xcf\x11\xe0|\x09[\x00\x02\x04\x08][\x04-\x10]\x00"
)  # a container, or bare records
_HTML = re.compile(r"\s*<.*?\b(html|table|body|meta|div)\b", re.IGNORECASE | re.DOTALL)


def workbook(source: Source) -> Findings:
    with source.path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if head.startswith(_ZIP) and head[2:3] < b"\x09":
        yield from _zipped(source)
    elif _BINARY.match(head):
        from aura.files import xls

        yield from _read(source, "XLS", xls.sheets(source))
    else:
        yield from _text(source, head)


def _read(source: Source, name: str, sheets: Iterable[Sheet]) -> Findings:
    yield Format(name)
    yield from tables(source, (grid_of(source, each) for each in sheets))


def _zipped(source: Source) -> Findings:
    with ZipFile(source.path) as package:
        require_bounded(package.infolist())
        names = {each.lower() for each in package.namelist()}
        if "xl/workbook.bin" in names:
            from aura.files import xlsb

            yield FileNotice(source.where, xlsb.VALUES_ONLY)
            yield from _read(source, "XLSB", xlsb.sheets(source))
        elif names & {"content.xml", "encrypted-package"}:
            yield from _read(source, "ODS", ods.sheets(package))
        else:
            yield from _read(source, "XLSX", xlsx.Workbook(package).sheets())


def _text(source: Source, head: bytes) -> Findings:
    if head.startswith((b"%PDF", b"{\\rtf", b"MIME-Version")):
        raise Invalid(f"it is no {suffix_of(source.name)} file; open it in Excel, and save it as .xlsx")
    with source.path.open("rb") as file:
        try:
            charset = charset_of(
                file, declared_charset(head) or source.declared_charset, source.options.encoding
            )
        except Invalid as error:
            raise Invalid(f"it is damaged, or is no {suffix_of(source.name)} file ({error.detail})") from None
    if charset.doubt:
        yield FileNotice(source.where, charset.doubt)
    opening = head.decode(charset.name, "replace").lstrip("\ufeff")
    if re.search(r"<(\w+:)?Workbook\b", opening) and "office:spreadsheet" in opening:
        yield from _read(
            source, "XML Spreadsheet 2003", xml_spreadsheets.sheets(source.whole().decode(charset.name))
        )
    elif _HTML.match(opening):
        from aura.files import html_sheets

        yield from _read(source, "a table in HTML", [html_sheets.sheet(source.whole().decode(charset.name))])
    elif re.search("[\t;,]", opening) and not re.search(r"^\s*<|[\x00-\x08]", opening):
        yield from delimited(replace(source, encoding=charset.name))
    else:
        raise Invalid(f"it is damaged, or is no {suffix_of(source.name)} file")
