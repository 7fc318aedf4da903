"""What formatting means is the same in every format."""

import io
import shutil
import subprocess
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import docx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate

from aura.domain.knowledge.support import unsupported
from aura.domain.knowledge.values import parse_value
from aura.files.formatting import HIDDEN, STRUCK, TRACKED
from aura.language.terms import terms
from tests.harness.documents import zipped


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def with_xml(*blocks):
    document = docx.Document()
    for block in blocks:
        document.element.body.insert(-1, parse_xml(block.replace(">", f" {nsdecls('w', 'r')}>", 1)))
    return document


def odt(body, styles=""):
    spaces = " ".join(f'xmlns:{each}="urn:{each}"' for each in ("office", "text", "style", "table", "dc"))
    inside = (
        f"<office:styles>{styles}</office:styles><office:body><office:text>{body}</office:text></office:body>"
    )
    return zipped({"content.xml": f"<office:document {spaces}>{inside}</office:document>"})


def in_docx(effect, before, text, after):
    document = docx.Document()
    runs = [(paragraph := document.add_paragraph()).add_run(before), paragraph.add_run(text)]
    paragraph.add_run(after)
    setattr(runs[1].font, {"raised": "superscript", "struck": "strike", "hidden": "hidden"}[effect], True)
    return saved(document)


def in_odt(effect, before, text, after):
    how = {
        "raised": 'style:text-position="super 58%"',
        "struck": 'style:text-line-through-style="solid"',
        "hidden": 'text:display="none"',
    }[effect]
    style = f'<style:style style:name="T1"><style:text-properties {how}/></style:style>'
    return odt(f'<text:p>{before}<text:span text:style-name="T1">{text}</text:span>{after}</text:p>', style)


def in_rtf(effect, before, text, after):
    word = {"raised": "super", "struck": "strike", "hidden": "v"}[effect]
    return rf"{{\rtf1\ansi {before}{{\{word} {text}}}{after}\par}}"


def in_html(effect, before, text, after):
    how = {
        "raised": "vertical-align:super",
        "struck": "text-decoration: line-through",
        "hidden": "display:none",
    }
    style = f"@media print {{ p {{display:none}} }} .c1 {{{how[effect]}}}"
    return f"<style>{style}</style><p>{before}<i class=c1>{text}</i>{after}"


def in_markdown(effect, before, text, after):
    return (
        before
        + {"raised": "<sup>{}</sup>", "struck": "~~{}~~", "hidden": "<!--{}-->"}[effect].format(text)
        + after
    )


def in_pdf(effect, before, text, after):
    how = {
        "raised": "<super>{}</super>",
        "struck": "<strike>{}</strike>",
        "hidden": "<font color='white'>{}</font>",
    }
    SimpleDocTemplate(file := io.BytesIO()).build(
        [Paragraph(before + how[effect].format(text) + after, ParagraphStyle("p"))]
    )
    return file.getvalue()


MAKERS = {"docx": in_docx, "odt": in_odt, "rtf": in_rtf, "html": in_html, "md": in_markdown, "pdf": in_pdf}


@pytest.mark.parametrize("suffix", MAKERS)
def test_a_raised_mark_does_not_join_its_number(read, suffix):
    found = read(f"a.{suffix}", MAKERS[suffix]("raised", "The deposit is EUR 4500", "1", "."))
    assert (found.texts, found.notices) == (["The deposit is EUR 4500¹."], [])


@pytest.mark.parametrize("suffix", MAKERS)
@pytest.mark.parametrize(("effect", "notice"), [("struck", STRUCK), ("hidden", HIDDEN)])
def test_struck_and_hidden_text_is_no_evidence_and_is_told_of(read, suffix, effect, notice):
    found = read(f"a.{suffix}", MAKERS[suffix](effect, "The rent is ", "150 000", " 135 000 a month."))
    assert (found.texts[0].split(), found.notices) == ("The rent is 135 000 a month.".split(), [notice])  # noqa: SIM905


def test_a_marked_number_is_found_and_supported_only_as_itself():
    def refusal(value, kind):
        return unsupported(parse_value(value, kind), "It is 4500¹ EUR", datetime.now(UTC), ZoneInfo("UTC"))

    assert not refusal("4500 EUR", "money") and not refusal("4500", "text")
    assert refusal("45001 EUR", "money") and refusal("45001", "text")
    assert "4500" in terms("4500¹") and "45001" not in terms("4500¹")


def test_a_style_strikes_out_unless_the_run_says_otherwise(read):
    document = docx.Document()
    document.styles.add_style("Void", 1).font.strike = True
    paragraph = document.add_paragraph("Subletting is allowed. ", "Void")
    paragraph.add_run("Rent is due.").font.strike = False
    assert read("a.docx", saved(document)).texts == ["Rent is due."]


def test_cells_keep_their_columns_and_a_merged_one_speaks_for_each_row(read):
    def cell(*lines, more=""):
        inside = "".join(f"<w:p><w:r><w:t>{each}</w:t></w:r></w:p>" for each in lines)
        return f"<w:tc><w:tcPr>{more}</w:tcPr>{inside}</w:tc>"

    rows = [
        cell("Oak", more='<w:vMerge w:val="restart"/>') + cell("12", "850"),
        cell("", more="<w:vMerge/>") + cell("5"),
        '<w:trPr><w:gridBefore w:val="1"/></w:trPr>' + cell("7"),
    ]
    word = saved(with_xml(f"<w:tbl>{''.join(f'<w:tr>{each}</w:tr>' for each in rows)}</w:tbl>"))
    page = "<table><tr><td rowspan=2>Oak</td><td>12<br>850</td></tr>"
    page += "<tr><td>5</td></tr><tr><td></td><td>7</td></tr></table>"
    rich = (
        r"{\rtf1\trowd\clvmgf\cellx1\cellx2\intbl Oak\cell 12\par 850\cell\row"
        r"\trowd\clvmrg\cellx1\cellx2\cell 5\cell\row\trowd\cellx1\cellx2\cell 7\cell\row}"
    )
    open_rows = [
        '<table:table-cell table:number-rows-spanned="2"><text:p>Oak</text:p></table:table-cell>'
        "<table:table-cell><text:p>12</text:p><text:p>850</text:p></table:table-cell>",
        "<table:covered-table-cell/><table:table-cell><text:p>5</text:p></table:table-cell>",
        "<table:table-cell/><table:table-cell><text:p>7</text:p></table:table-cell>",
    ]
    opened = odt(
        f"<table:table>{''.join(f'<table:table-row>{e}</table:table-row>' for e in open_rows)}</table:table>"
    )
    for name, data in {"a.docx": word, "a.html": page, "a.rtf": rich, "a.odt": opened}.items():
        lines = [line.strip() for line in read(name, data).texts[0].split("\n") if line]
        assert lines == ["Oak | 12; 850", "Oak | 5", "| 7"], name


def test_a_comment_is_kept_apart_with_its_author(read):
    document = docx.Document()
    document.add_comment(document.add_paragraph().add_run("Rent 900"), "Make it 950", "Anna")
    note = "<office:annotation><dc:creator>Anna</dc:creator><text:p>Make it 950</text:p></office:annotation>"
    rich = r"{\rtf1 Rent 900{\*\atnauthor Anna}{\*\annotation Make it 950}}"
    for name, data in {
        "a.docx": saved(document),
        "a.odt": odt(f"<text:p>Rent {note}900</text:p>"),
        "a.rtf": rich,
    }.items():
        text, comment = read(name, data).signals
        assert text["text"] == "Rent 900" and comment["text"].endswith(": Make it 950")
        assert (comment["speaker"], comment["interpret"]) == ("Anna", False)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.html", "<p>Аренда <s>5</s>900</p>".encode("cp1251")),
        ("a.rtf", rb"{\rtf1\ansicpg1251 \'c0\'f0\'e5\'ed\'e4\'e0 900}"),
    ],
)
def test_a_file_that_word_shows_in_place_is_read_in_place(read, name, data):
    document = docx.Document()
    key = document.part.relate_to(
        Part(PackURI(f"/word/{name}"), "text/html", data, document.part.package), "aFChunk"
    )
    document.add_paragraph("Before")._p.addnext(parse_xml(f'<w:altChunk {nsdecls("w", "r")} r:id="{key}"/>'))
    document.add_paragraph("After")
    assert read("a.docx", saved(document)).texts == ["Before\n\nАренда 900\n\nAfter"]


def test_a_footnote_has_its_mark_in_both_places(read):
    word = nsdecls("w")
    body = '<w:p><w:r><w:t>EUR 4500</w:t><w:footnoteReference w:id="7"/></w:r></w:p>'
    note = '<w:footnote w:id="7"><w:p><w:r><w:t>Net.</w:t></w:r></w:p></w:footnote>'
    parts = {
        "word/document.xml": f"<w:document {word}>{body}</w:document>",
        "word/footnotes.xml": f"<w:footnotes {word}>{note}</w:footnotes>",
    }
    opened = "<text:note><text:note-citation>1</text:note-citation>"
    opened += "<text:note-body><text:p>Net.</text:p></text:note-body></text:note>"
    rich = r"{\rtf1 EUR 4500{\super\chftn}{\footnote\chftn  Net.}}"
    for name, data in {
        "a.docx": zipped(parts),
        "a.odt": odt(f"<text:p>EUR 4500{opened}</text:p>"),
        "a.rtf": rich,
    }.items():
        assert read(name, data).texts == ["EUR 4500¹\n\n¹ Net."], name


def test_opendocument_numbers_its_lists(read):
    levels = "".join(
        f'<text:list-level-style-number text:level="{n}" style:num-format="1" '
        f'style:num-suffix="." text:display-levels="{n}"/>'
        for n in (1, 2)
    )

    def listed(*items, how=""):
        return (
            f"<text:list {how}>{''.join(f'<text:list-item>{e}</text:list-item>' for e in items)}</text:list>"
        )

    body = listed(
        "<text:p>Rent</text:p>" + listed("<text:p>A</text:p>", "<text:p>B</text:p>"),
        how='text:style-name="L"',
    )
    body += listed("<text:p>Term</text:p>", how='text:style-name="L" text:continue-numbering="true"')
    found = read("a.odt", odt(body, f'<text:list-style style:name="L">{levels}</text:list-style>'))
    assert found.texts == ["1. Rent\n\n1.1. A\n\n1.2. B\n\n2. Term"]


def test_rich_text_is_read_by_its_fonts_code_page_whatever_its_name(read):
    rich = r"{\rtf1\ansi{\fonttbl{\f0\fcharset0 A;}{\f1\fcharset204 B;}}"
    rich += r"{\f1\'c4\'e0} \u8381? {\deleted 30}10\par}"
    found = read("a.doc", rich)
    assert (found.texts, found.notices) == (["Да ₽ 10"], [TRACKED])
    assert "cut short" in read("a.rtf", rich[:-1]).failed[0].cause


def test_an_old_word_file_is_read_if_libreoffice_is_there_and_else_names_it(read, tmp_path, monkeypatch):
    if converter := shutil.which("soffice"):
        (tmp_path / "a.docx").write_bytes(in_docx("struck", "Rent ", "5", "900"))
        profile = f"-env:UserInstallation={tmp_path.as_uri()}"
        subprocess.run(
            [converter, profile, "--headless", "--convert-to", "doc", "a.docx"], cwd=tmp_path, check=True
        )
        assert read("a.doc", (tmp_path / "a.doc").read_bytes()).texts == ["Rent 900"]
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "LibreOffice" in read("a.doc", b"\xd0\xcf\x11\xe0" + bytes(600)).failed[0].cause


def test_a_pages_filled_fields_are_read(read):
    page = "Rent: <input value='900'> <input type=checkbox checked> in "
    page += "<select><option>USD<option selected>EUR</select>"
    assert read("a.html", page).texts[0].split() == ["Rent:", "900", "☒", "in", "EUR"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1251"])
def test_words_pasted_unescaped_into_rich_text_are_read(read, encoding):
    data = "{\\rtf1\\ansi\\ansicpg1251 \\'c4\\'e0, плата 185\xa0000 рублей}".encode(encoding)
    assert read("a.rtf", data).texts == ["Да, плата 185\xa0000 рублей"]


def test_markdown_keeps_its_lines_where_text_is_left_out(read):
    (item,) = read("a.md", "\n<!-- draft\n2 -->\nRent: ~~one\nhundred~~ 200\nDeposit: 400").items
    assert (item.where["line"], item.signal["text"]) == (4, "Rent: \n 200\nDeposit: 400")
