"""What lies on top of a PDF page: the values of form fields, typed boxes, strike-outs and comments."""

from collections.abc import Callable
from ctypes import POINTER, c_ushort, cast, create_string_buffer
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pypdfium2.raw as pdfium
from pypdfium2 import PdfPage

from aura.files.formatting import CHECKED, UNCHECKED, Asides, Comment, Look
from aura.files.page_words import Box

_UNSEEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (pdfium.FPDF_FORMFIELD_TEXTFIELD, pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)


@dataclass
class Overlay:
    texts: list[tuple[Box, str]] = field(default_factory=list)
    strikes: list[Box] = field(default_factory=list)


def _string(call: Callable[[Any, int], int]) -> str:
    buffer = create_string_buffer(size := call(None, 0) or 2)
    call(cast(buffer, POINTER(c_ushort)), size)
    return buffer.raw[:-2].decode("utf-16-le", "replace").strip()


def _entry(annotation: Any, key: bytes) -> str:
    return _string(partial(pdfium.FPDFAnnot_GetStringValue, annotation, key))


def _value(form: Any, widget: Any) -> str:
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, widget) if form else None
    if kind in _TICKED:
        return CHECKED if pdfium.FPDFAnnot_IsChecked(form, widget) else UNCHECKED
    if kind not in _TYPED:
        return _entry(widget, b"V") if _entry(widget, b"FT") == "Tx" else ""
    options = range(pdfium.FPDFAnnot_GetOptionCount(form, widget))
    chosen = [n for n in options if pdfium.FPDFAnnot_IsOptionSelected(form, widget, n)]
    labels = ", ".join(_string(partial(pdfium.FPDFAnnot_GetOptionLabel, form, widget, n)) for n in chosen)
    return labels or _string(partial(pdfium.FPDFAnnot_GetFormFieldValue, form, widget))


def _marked(annotation: Any) -> list[Box]:
    boxes, quad = [], pdfium.FS_QUADPOINTSF()
    for number in range(pdfium.FPDFAnnot_CountAttachmentPoints(annotation)):
        pdfium.FPDFAnnot_GetAttachmentPoints(annotation, number, quad)
        boxes.append(Box.around((getattr(quad, f"x{n}"), getattr(quad, f"y{n}")) for n in range(1, 5)))
    return boxes


def overlay_of(page: PdfPage, asides: Asides) -> Overlay:
    overlay, form = Overlay(), page.formenv and page.formenv.raw
    for number in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, number)
        kind, said = pdfium.FPDFAnnot_GetSubtype(annotation), _entry(annotation, b"Contents")
        pdfium.FPDFAnnot_GetRect(annotation, rect := pdfium.FS_RECTF())
        box = Box.around([(rect.left, rect.top), (rect.right, rect.bottom)])
        look = Look(hidden=bool(pdfium.FPDFAnnot_GetFlags(annotation) & _UNSEEN))
        if kind in (pdfium.FPDF_ANNOT_WIDGET, pdfium.FPDF_ANNOT_FREETEXT):
            typed = _value(form, annotation) if kind == pdfium.FPDF_ANNOT_WIDGET else said
            if shown := asides.shown(typed, look):
                overlay.texts.append((box, shown))
        elif said and kind not in (pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP):
            asides.comments.append(Comment(_entry(annotation, b"T"), said))
        if kind == pdfium.FPDF_ANNOT_STRIKEOUT and not look.hidden:
            overlay.strikes += _marked(annotation) or [box]
        pdfium.FPDFPage_CloseAnnot(annotation)
    return overlay
