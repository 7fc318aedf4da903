import io
import re
import zipfile
from datetime import date

import openpyxl
import pytest
import xlwt
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.utils.datetime import MAC_EPOCH

from aura.files.formatting import HIDDEN, STRUCK
from tests.harness.documents import workbook, zipped

# Each maker writes this sheet. Column C and row 5 are hidden, ~ strikes out and ^ raises.
#   deal | rent                | secret | share | inn        | due
#   A    | 1500.5 ₽            | x      | 7.5%  | 0123456789 | 2026-03-20
#   B    | ~150 000~ 135 000 ₽ |        | ~9~
#   C    | 4500^1^ ₽
#   D    | 7 ₽
HEADER = ["deal", "rent", "secret", "share", "inn", "due"]
ROUBLES = '#,##0.00" ₽"'
FIRST = [("A", "General"), (1500.5, ROUBLES), ("x", "General"), (0.075, "0.0%"), (123456789, "0" * 10)]
SEEN = {
    ("A", "rent"): "1500.5 RUB",
    ("A", "share"): "7.5",
    ("A", "inn"): "0123456789",
    ("A", "due"): "2026-03-20",
    ("B", "rent"): "135000 RUB",
    ("C", "rent"): "4500 RUB",
}


def edited(data, change):
    book = openpyxl.load_workbook(io.BytesIO(data))
    change(book.active)
    book.save(file := io.BytesIO())
    return file.getvalue()


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        return {name: package.read(name) for name in package.namelist()}


def xlsx():
    def dress(sheet):
        sheet["B3"] = CellRichText(TextBlock(InlineFont(strike=True), "150 000"), " 135 000 ₽")
        sheet["B4"] = CellRichText("4500", TextBlock(InlineFont(vertAlign="superscript"), "1"), " ₽")
        sheet["D3"].font, sheet["B2"].comment = Font(strike=True), Comment("без НДС", "Ира")
        sheet.column_dimensions["C"].hidden = sheet.row_dimensions[5].hidden = True

    rows = [HEADER, [*FIRST, date(2026, 3, 20)], ["B", None, None, 9], ["C"], ["D", (7, ROUBLES)]]
    return edited(workbook(One=rows), dress)


def strict_xlsx():
    def strict(xml):
        xml = xml.replace(
            b"schemas.openxmlformats.org/spreadsheetml/2006", b"purl.oclc.org/ooxml/spreadsheetml"
        )
        xml = xml.replace(
            b"schemas.openxmlformats.org/officeDocument/2006", b"purl.oclc.org/ooxml/officeDocument"
        )
        return xml.replace(b't="n"><v>46101<', b't="d"><v>2026-03-20<')

    return zipped({name: strict(data) for name, data in members(xlsx()).items()})


def xlsx_of_1c():
    return zipped({name.replace("sharedS", "SharedS"): data for name, data in members(xlsx()).items()})


def xls():
    sheet = (book := xlwt.Workbook()).add_sheet("One")
    for column, name in enumerate(HEADER):
        sheet.write(0, column, name)
    for column, (value, style) in enumerate([*FIRST, (date(2026, 3, 20), "dd.mm.yyyy")]):
        sheet.write(1, column, value, xlwt.easyxf(num_format_str=style))
    for row, deal in enumerate("BCD", 2):
        sheet.write(row, 0, deal)
    plain = xlwt.Font()
    sheet.write_rich_text(2, 1, [("150 000", xlwt.easyfont("struck_out on")), (" 135 000 ₽", plain)])
    sheet.write_rich_text(3, 1, ["4500", ("1", xlwt.easyfont("escapement superscript")), (" ₽", plain)])
    sheet.write(2, 3, 9, xlwt.easyxf("font: struck_out on"))
    sheet.write(4, 1, 7)
    sheet.col(2).hidden = sheet.row(4).hidden = True
    book.save(file := io.BytesIO())
    return file.getvalue()


def ods():
    def text(*cells):
        return "".join(
            f'<table:table-cell office:value-type="string"><text:p>{each}</text:p></table:table-cell>'
            for each in cells
        )

    def number(kind, value, more=""):
        return f'<table:table-cell office:value-type="{kind}" office:value="{value}" {more}/>'

    spaces = " ".join(
        f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"'
        for each in ("office", "table", "text", "style", "number")
    )
    content = f"""<office:document-content {spaces}><office:automatic-styles>
    <style:style style:name="s"><style:text-properties style:text-line-through-type="single"/></style:style>
    <style:style style:name="up"><style:text-properties style:text-position="super 58%"/></style:style>
    <number:number-style style:name="N"><number:number number:min-integer-digits="10"/></number:number-style>
    <style:style style:name="code" style:data-style-name="N"/>
    </office:automatic-styles><office:body><office:spreadsheet><table:table table:name="One">
    <table:table-column table:number-columns-repeated="2"/><table:table-column table:visibility="collapse"/>
    <table:table-row>{text(*HEADER)}</table:table-row>
    <table:table-row>{text("A")}
      <table:table-cell office:value-type="currency" office:currency="RUB" office:value="1500.5">
        <office:annotation><text:p>без НДС</text:p></office:annotation></table:table-cell>
      {text("x")}{number("percentage", 0.075)}{number("float", 123456789, 'table:style-name="code"')}
      <table:table-cell office:value-type="date" office:date-value="2026-03-20"/></table:table-row>
    <table:table-row>{text("B", '<text:span text:style-name="s">150 000</text:span> 135 000 ₽')}
      <table:table-cell/>{number("float", 9, 'table:style-name="s"')}</table:table-row>
    <table:table-row>{text("C", '4500<text:span text:style-name="up">1</text:span> ₽')}</table:table-row>
    <table:table-row table:visibility="collapse">{text("D", "7 ₽")}</table:table-row>
    <table:table-row table:number-rows-repeated="1048570">
      <table:table-cell table:number-columns-repeated="16384"/></table:table-row>
    </table:table></office:spreadsheet></office:body></office:document-content>"""
    return zipped({"content.xml": content})


def xml_2003():
    def cells(*given, kind="String", more=""):
        return "".join(f'<Cell {more}><Data ss:Type="{kind}">{each}</Data></Cell>' for each in given)

    space = "urn:schemas-microsoft-com:office:spreadsheet"
    return f"""<?xml version="1.0" encoding="utf-8"?><Workbook xmlns="{space}" xmlns:ss="{space}"><Styles>
    <Style ss:ID="rub"><NumberFormat ss:Format='{ROUBLES}'/></Style>
    <Style ss:ID="share"><NumberFormat ss:Format="Percent"/></Style>
    <Style ss:ID="s"><Font ss:StrikeThrough="1"/></Style></Styles>
    <Worksheet ss:Name="One"><Table><Column ss:Index="3" ss:Hidden="1"/><Row>{cells(*HEADER)}</Row>
    <Row>{cells("A")}<Cell ss:StyleID="rub"><Data ss:Type="Number">1500.5</Data>
      <Comment><ss:Data>без НДС</ss:Data></Comment></Cell>{cells("x")}
      {cells(0.075, kind="Number", more='ss:StyleID="share"')}{cells("0123456789")}
      {cells("2026-03-20T00:00:00.000", kind="DateTime")}</Row>
    <Row>{cells("B", "<S>150 000</S> 135 000 ₽")}
      {cells(9, kind="Number", more='ss:Index="4" ss:StyleID="s"')}</Row>
    <Row>{cells("C", "4500<Sup>1</Sup> ₽")}</Row><Row ss:Hidden="1">{cells("D", "7 ₽")}</Row>
    </Table></Worksheet></Workbook>"""


def html():
    return """<html><meta charset="windows-1251"><style>.old { text-decoration: line-through }</style>
    <p>Выписка</p><table><tr><th>deal<th>rent<th>share<th>inn<th>due</tr>
    <tr><td>A</td><td>1&nbsp;500,50 руб.</td><td>7,5%</td><td>0123456789</td><td>20.03.2026</td></tr>
    <tr><td>B</td><td><s>150 000</s> 135 000 руб.</td><td class="old">9</td></tr>
    <tr><td>C</td><td>4500<sup>1</sup> руб.</td></tr>
    <tr style="display:none"><td>D</td><td>7 руб.</td></tr></table></html>""".encode("cp1251")


@pytest.mark.parametrize(
    ("name", "make"),
    [
        *(("t.xlsx", each) for each in (xlsx, strict_xlsx, xlsx_of_1c)),
        *(("t.xls", each) for each in (xls, xlsx, xml_2003, html)),
        ("t.ods", ods),
    ],
)
def test_every_kind_of_workbook_reads_as_a_person_sees_it(read, name, make):
    found = read(name, make(), subject="deal")
    assert (found.cells, found.failed) == (SEEN, [])
    assert all(any(each.startswith(words) for each in found.notices) for words in (STRUCK, HIDDEN))
    assert not re.search("45001|150 000|secret|deal: D", " ".join(read(name, make()).texts))


@pytest.mark.parametrize("make", [xlsx, ods, xml_2003])
def test_a_comment_is_kept_as_text(read, make):
    assert "Comment on B2 (A): без НДС" in read("t.xls", make(), subject="deal").texts


def test_an_xls_that_is_really_tab_separated_reads_as_a_table(read):
    data = "Договор\tАрендная плата\nА-1\t1 500,50\n".encode("cp1251")
    assert read("t.xls", data, subject="Договор").cells == {("А-1", "арендная плата"): "1500.5"}


def test_a_page_keeps_its_merged_headers(read):
    page = """<table><tr><td rowspan=2>deal<td colspan=2>paid<tr><td>rent<td>fee
    <tr><td>A<td>10<td>2</table>"""
    assert read("t.xls", page).texts == ["deal: A; paid rent: 10; paid fee: 2"]


def test_rows_that_a_filter_hides_are_read_and_told_of(read):
    def filtered(sheet):
        sheet.auto_filter.ref = "A1:B3"
        sheet.auto_filter.add_filter_column(0, ["A"])
        sheet.row_dimensions[3].hidden = True

    found = read(
        "t.xlsx", edited(workbook(One=[["deal", "rent"], ["A", 1], ["B", 2]]), filtered), subject="deal"
    )
    assert found.cells == {("A", "rent"): "1", ("B", "rent"): "2"}
    assert "a filter hides" in found.notices[0]


def test_figures_on_both_sides_of_struck_out_text_do_not_become_one(read):
    def dress(sheet):
        sheet["B2"] = CellRichText("12", TextBlock(InlineFont(strike=True), " or "), "850")

    found = read("t.xlsx", edited(workbook(One=[["deal", "rent"], ["A"]]), dress))
    assert found.texts == ["deal: A; rent: 12… 850"]


def test_a_number_that_is_only_shown_in_thousands_is_not_multiplied_again(read):
    data = workbook(One=[["deal", "rent"], [None, "тыс. руб."], ["A", (1250000, "#,##0,")]])
    found = read("t.xlsx", data, subject="deal")
    assert (found.cells, found.texts) == ({("A", "rent"): "1250000 RUB"}, ["deal: A; rent: 1250000 руб."])


def test_day_numbers_count_from_1904_where_the_workbook_does(read):
    def from_1904(sheet):
        sheet.parent.epoch = MAC_EPOCH

    rows = [["deal", "date", "end"], ["A", 44639, date(2026, 3, 20)]]
    found = read("t.xlsx", edited(workbook(One=rows), from_1904), subject="deal")
    assert set(found.cells.values()) == {"2026-03-20"}


def test_a_workbook_with_a_password_says_so(read):
    book = xlwt.CompoundDoc.XlsDoc()
    book.save(file := io.BytesIO(), b"\0" * 4096)
    stream = "EncryptedPackage\0".encode("utf-16-le")
    at = (data := file.getvalue()).index("Workbook".encode("utf-16-le"))
    data = data[:at] + stream.ljust(64, b"\0") + len(stream).to_bytes(2, "little") + data[at + 66 :]
    assert "password" in read("t.xlsx", data).failed[0].cause
    locked = zipped({"content.xml": "?", "META-INF/manifest.xml": "<manifest:encryption-data/>"})
    assert "password" in read("t.ods", locked).failed[0].cause


@pytest.mark.parametrize("name", ["t.xls", "t.ods", "t.xlsb"])
@pytest.mark.parametrize("data", [bytes(range(256)) * 9, b"\xd0\xcf\x11\xe0" + b"\0" * 600, b"PK\x03\x04"])
def test_rubbish_fails_with_a_cause(read, name, data):
    found = read(name, data)
    assert not found.items and "damaged" in found.failed[0].cause


def test_a_workbook_that_declares_entities_is_refused(read):
    parts = members(workbook(One=[["deal"], ["A"]]))
    parts["xl/worksheets/sheet1.xml"] = b'<!DOCTYPE w [<!ENTITY a "b">]><worksheet>&a;</worksheet>'
    assert "DTD" in read("t.xlsx", zipped(parts)).failed[0].cause


def test_a_long_sheet_loses_no_row(read):
    rows = [["deal", "rent"], *([f"D{n}", n] for n in range(3000))]
    found = read("t.xlsx", workbook(One=rows), subject="deal")
    assert found.cells == {(f"D{n}", "rent"): str(n) for n in range(3000)}
