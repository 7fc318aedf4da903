"""Files as office programs write them."""

import io
import zipfile
from email.message import EmailMessage

import docx
import openpyxl
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import SimpleDocTemplate, Table

SCAN = object()


def pdf(*pages):
    canvas = Canvas(file := io.BytesIO())
    for page in pages:
        if page is SCAN:
            canvas.drawImage(ImageReader(Image.new("L", (40, 40))), 100, 100)
        else:
            for number, line in enumerate(page.split("\n")):
                canvas.drawString(72, 720 - 14 * number, line)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def word(*paragraphs, table=()):
    """A paragraph is a text, or (before, deleted, inserted, after)."""
    document = docx.Document()
    for each in paragraphs:
        paragraph = document.add_paragraph(each if isinstance(each, str) else each[0])
        if not isinstance(each, str):
            for change, tag, text in (("del", "delText", each[1]), ("ins", "t", each[2])):
                run = f"<w:r><w:{tag}>{text}</w:{tag}></w:r>"
                paragraph._p.append(parse_xml(f'<w:{change} {nsdecls("w")} w:id="1">{run}</w:{change}>'))
            paragraph.add_run(each[3])
    if table:
        for row, texts in zip(document.add_table(len(table), len(table[0])).rows, table, strict=True):
            for cell, text in zip(row.cells, texts, strict=True):
                cell.text = text
    document.save(file := io.BytesIO())
    return file.getvalue()


def workbook(merged=(), **sheets):
    """A cell is a value, or (value, number format)."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row, cells in enumerate(rows, 1):
            for column, given in enumerate(cells, 1):
                cell = sheet.cell(row, column, given[0] if isinstance(given, tuple) else given)
                if isinstance(given, tuple):
                    cell.number_format = given[1]
    for cells in merged:
        sheet.merge_cells(cells)
    book.save(file := io.BytesIO())
    return file.getvalue()


def letter(text, subject="Re: Счёт", charset="utf-8", subtype="plain", attached=(), number=2):
    message = EmailMessage()
    message["From"], message["Subject"] = "Ирина Орлова <Irina@veresk.example>", subject
    message["Date"], message["Message-ID"] = "Thu, 12 Mar 2026 10:00:00 +0300", f"<{number}@veresk.example>"
    message["In-Reply-To"] = "<1@agency.example>"
    message.set_content(text, charset=charset, subtype=subtype)
    for name, data in attached:
        message.add_attachment(data, maintype="application", subtype="octet-stream", filename=name)
    return message.as_bytes()


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def numbered_word(opening, sections):
    """`sections` maps each heading to its clauses. Word numbers both, so the numbers are in no paragraph's
    text.
    """
    document = docx.Document()
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="decimal"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for depth, text in enumerate(("%1.", "%1.%2."))
    )
    numbering = document.part.numbering_part.element
    numbering.insert(
        0, parse_xml(f'<w:abstractNum {nsdecls("w")} w:abstractNumId="70">{levels}</w:abstractNum>')
    )
    own = numbering.add_num(70).numId
    document.add_heading(opening[0])
    for line in opening[1:]:
        document.add_paragraph(line)
    for heading, clauses in sections.items():
        for depth, text in ((0, heading), *((1, each) for each in clauses)):
            marks = document.add_paragraph(text)._p.get_or_add_pPr().get_or_add_numPr()
            marks.get_or_add_ilvl().val, marks.get_or_add_numId().val = depth, own
    document.save(file := io.BytesIO())
    return file.getvalue()


def pdf_table(rows, ruled):
    table = Table(rows, colWidths=90, style=[("GRID", (0, 0), (-1, -1), 1, "black")] * ruled)
    SimpleDocTemplate(file := io.BytesIO()).build([table])
    return file.getvalue()
