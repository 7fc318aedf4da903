"""What a PDF page draws, in the order of drawing and in the page's own coordinates, as PDFium tells it."""

import math
from collections.abc import Iterator
from ctypes import addressof, c_double, c_float, c_int, c_uint
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix, PdfPage

from aura.files.page_words import Box

MAX_FORM_DEPTH = 15
MAX_PATH_SEGMENTS = 2000  # a longer path is a drawing
RULE_THICKNESS = 3  # points
UNKNOWN = "\ufffd"
_WHITE_FROM = 245
_LINE_END_HYPHEN = 2


class TextStyle(NamedTuple):
    """Of one piece of drawn text."""

    order: int
    size: float
    degrees: float
    invisible: bool
    white: bool


class Glyph(NamedTuple):
    text: str
    box: tuple[float, float, float, float]  # left, bottom, right, top
    origin: tuple[float, float]
    font: TextStyle
    after_space: bool


class Fill(NamedTuple):
    order: int
    box: Box
    white: bool = False
    opaque: bool = False  # it hides what was drawn before


@dataclass
class Drawing:
    glyphs: list[Glyph] = field(default_factory=list)
    rules: list[Box] = field(default_factory=list)
    fills: list[Fill] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)
    curves: int = 0  # letters may be drawn as these
    texts: dict[int, Any] = field(default_factory=dict)  # PDFium's handles, by the order of drawing


def drawing_of(page: PdfPage) -> Drawing:
    drawing = Drawing()
    handles = (pdfium.FPDFPage_GetObject(page, n) for n in range(pdfium.FPDFPage_CountObjects(page)))
    for order, (handle, kind, matrix) in enumerate(_objects(handles, PdfMatrix(), 0)):
        if kind == pdfium.FPDF_PAGEOBJ_TEXT:
            drawing.texts[order] = handle
        elif kind == pdfium.FPDF_PAGEOBJ_PATH:
            _add_path(drawing, order, handle, matrix)
        else:
            drawing.fills.append(Fill(order, box := _bounds(handle, matrix)))
            drawing.pictures += [box] * (kind == pdfium.FPDF_PAGEOBJ_IMAGE)
    drawing.glyphs = list(_glyphs(page, drawing))
    return drawing


def glyphs_apart(page: PdfPage, drawing: Drawing, beneath: set[int]) -> list[Glyph]:
    """PDFium drops a letter that repeats one just beneath it. So it looks again without those texts."""
    for order in beneath:
        pdfium.FPDFPageObj_SetIsActive(drawing.texts[order], False)
    others = [each for each in _glyphs(page, drawing) if each.font.order not in beneath]
    for order in beneath:
        pdfium.FPDFPageObj_SetIsActive(drawing.texts[order], True)
    own = [each for each in drawing.glyphs if each.font.order in beneath]
    return sorted(own + others, key=lambda each: each.font.order)


def _matrix(handle: Any) -> PdfMatrix:
    pdfium.FPDFPageObj_GetMatrix(handle, raw := pdfium.FS_MATRIX())
    return PdfMatrix.from_raw(raw)


def _objects(handles: Iterator[Any], outer: PdfMatrix, depth: int) -> Iterator[tuple[Any, int, PdfMatrix]]:
    for handle in handles:
        if (kind := pdfium.FPDFPageObj_GetType(handle)) != pdfium.FPDF_PAGEOBJ_FORM:
            yield handle, kind, outer
        elif depth < MAX_FORM_DEPTH:
            count = pdfium.FPDFFormObj_CountObjects(handle)
            inner = [pdfium.FPDFFormObj_GetObject(handle, n) for n in range(count)]
            yield from _objects(iter(inner), _matrix(handle).multiply(outer), depth + 1)


def _bounds(handle: Any, matrix: PdfMatrix) -> Box:
    pdfium.FPDFPageObj_GetBounds(handle, *(sides := [c_float() for _ in range(4)]))
    return Box(*matrix.on_rect(*(each.value for each in sides)))


def _fill_colour(handle: Any) -> tuple[bool, int]:
    """Whether it is white, and its opacity."""
    known = pdfium.FPDFPageObj_GetFillColor(handle, *(parts := [c_uint() for _ in range(4)]))
    return (min(each.value for each in parts[:3]) >= _WHITE_FROM, parts[3].value) if known else (False, 255)


def _outlines(handle: Any, matrix: PdfMatrix) -> list[list[tuple[float, float]]] | None:
    """The corners of each part of a path. None for one with curves."""
    outlines: list[list[tuple[float, float]]] = []
    x, y = c_float(), c_float()
    if (count := pdfium.FPDFPath_CountSegments(handle)) > MAX_PATH_SEGMENTS:
        return None
    for number in range(count):
        segment = pdfium.FPDFPath_GetPathSegment(handle, number)
        if (kind := pdfium.FPDFPathSegment_GetType(segment)) == pdfium.FPDF_SEGMENT_BEZIERTO:
            return None
        if kind == pdfium.FPDF_SEGMENT_MOVETO or not outlines:
            outlines.append([])
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        outlines[-1].append(matrix.on_point(x.value, y.value))
    return outlines


def _is_rule(box: Box) -> bool:
    thin, long = sorted((box.right - box.left, box.bottom - box.top))
    return thin <= RULE_THICKNESS < long


def _add_path(drawing: Drawing, order: int, handle: Any, outer: PdfMatrix) -> None:
    pdfium.FPDFPath_GetDrawMode(handle, filled := c_int(), stroked := c_int())
    white, _ = _fill_colour(handle)
    if (outlines := _outlines(handle, _matrix(handle).multiply(outer))) is None:
        drawing.curves += 1
        drawing.fills += [Fill(order, _bounds(handle, outer), white)] * bool(filled.value)
        return
    for corners in outlines:
        box = Box.around(corners)
        sides = [Box.around(each) for each in pairwise(corners)]
        if _is_rule(box):
            drawing.rules += [box] * bool(stroked.value or (filled.value and not white))
            continue
        if stroked.value:
            drawing.rules += filter(_is_rule, sides)
        if filled.value:
            plain = len(outlines) == 1 and len(corners) <= 5 and all(each.area < 1 for each in sides)
            unclipped = pdfium.FPDFClipPath_CountPaths(pdfium.FPDFPageObj_GetClipPath(handle)) < 1
            opaque = plain and unclipped and not pdfium.FPDFPageObj_HasTransparency(handle)
            drawing.fills.append(Fill(order, box, white, opaque))


def _font(text: Any, index: int, handle: Any, order: int) -> TextStyle:
    pdfium.FPDFText_GetMatrix(text, index, matrix := pdfium.FS_MATRIX())
    stated = pdfium.FPDFText_GetFontSize(text, index)
    height = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
    degrees = math.degrees(math.atan2(matrix.b, matrix.a)) + 180 * (stated < 0)
    mode, (white, opacity) = pdfium.FPDFTextObj_GetTextRenderMode(handle), _fill_colour(handle)
    filled = mode == pdfium.FPDF_TEXTRENDERMODE_FILL
    invisible = mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE or (filled and not opacity)
    return TextStyle(
        order, round(abs(stated) * height, 2) or 0.01, degrees % 360, invisible, white and filled
    )


def _glyphs(page: PdfPage, drawing: Drawing) -> Iterator[Glyph]:
    orders = {addressof(handle.contents): order for order, handle in drawing.texts.items()}
    opened = page.get_textpage()
    text, fonts, after_space = opened.raw, dict[int, TextStyle](), False
    box, x, y = pdfium.FS_RECTF(), c_double(), c_double()
    for index in range(opened.count_chars()):
        code = pdfium.FPDFText_GetUnicode(text, index)
        character = "-" if code == _LINE_END_HYPHEN else chr(code) if code < 0x110000 else UNKNOWN
        if character.isspace():
            after_space |= not pdfium.FPDFText_IsGenerated(text, index)
        elif handle := pdfium.FPDFText_GetTextObject(text, index):
            if (key := addressof(handle.contents)) not in fonts:
                fonts[key] = _font(text, index, handle, orders.get(key, 0))
            if character < " " or pdfium.FPDFText_HasUnicodeMapError(text, index) == 1:
                character = UNKNOWN
            pdfium.FPDFText_GetLooseCharBox(text, index, box)
            pdfium.FPDFText_GetCharOrigin(text, index, x, y)
            sides = (box.left, box.bottom, box.right, box.top)
            yield Glyph(character, sides, (x.value, y.value), fonts[key], after_space)
            after_space = False
    opened.close()
