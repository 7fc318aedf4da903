"""The text that a person sees on a PDF page: its letters as words, less the hidden and the struck."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache

from pypdfium2 import PdfPage

from aura.errors import Invalid
from aura.files.encodings import decoded
from aura.files.formatting import HIDDEN, STRUCK, Asides, lowered, raised
from aura.files.page_layout import page_text
from aura.files.page_words import Box, Word, struck_out
from aura.files.pdf_annotations import Overlay
from aura.files.pdf_objects import Drawing, Glyph, glyphs_apart

WORD_GAP_EMS = 0.15
SMALLEST_SIZE = 1.5  # points
LONGEST_MARK = 6  # raised characters
SLANT_DEGREES = 10  # more is a watermark or a stamp

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_ALL_ACCENTS = re.compile(r"\b[À-ÿ¨¸]{4,}\b")
_MISENCODED = re.compile("[\xa1-\xff]+")


def _is_hidden(glyph: Glyph, drawing: Drawing, page: Box, covers: Sequence[Box]) -> bool:
    left, bottom, right, top = glyph.box
    font, middle = glyph.font, ((left + right) / 2, (bottom + top) / 2)
    if font.invisible:  # over a picture, it is what a scanner recognised there
        return not any(each.holds(*middle) for each in drawing.pictures)
    if font.size < SMALLEST_SIZE or not page.holds(*middle):
        return True
    if font.white and not any(not each.white and each.box.holds(*middle) for each in drawing.fills):
        return True
    return any(box.holds(*middle) for box in covers)


def visible(page: PdfPage, drawing: Drawing, overlay: Overlay, asides: Asides) -> list[Glyph]:
    seen, whole = drawing.glyphs, Box(*page.get_bbox())
    opaque = [each for each in drawing.fills if each.opaque]
    covers = cache(lambda order: [each.box for each in opaque if each.order > order])

    def hidden(glyph: Glyph) -> bool:
        return _is_hidden(glyph, drawing, whole, covers(glyph.font.order))

    if beneath := {each.font.order for each in seen if hidden(each)}:
        asides.notice(HIDDEN)
        seen = [
            each for each in glyphs_apart(page, drawing, beneath & drawing.texts.keys()) if not hidden(each)
        ]
    if not overlay.strikes:
        return seen
    middles = (((each.box[0] + each.box[2]) / 2, (each.box[1] + each.box[3]) / 2) for each in seen)
    kept = [
        glyph
        for glyph, at in zip(seen, middles, strict=True)
        if not any(b.holds(*at) for b in overlay.strikes)
    ]
    asides.notice(*[STRUCK] * (len(kept) < len(seen)))
    return kept


def _upright(x: float, y: float, turns: int) -> tuple[float, float]:
    """A point of the page, as seen by a reader of text that is turned so many quarters."""
    return ((x, -y), (y, x), (-x, y), (-y, -x))[turns]


def _turned(box: Box, turns: int) -> Box:
    return Box.around(_upright(x, y, turns) for x, y in box.corners)


def _letter(glyph: Glyph, turns: int) -> Word:
    left, bottom, right, top = glyph.box
    start, end = ((left, right), (bottom, top), (-right, -left), (-top, -bottom))[turns]
    along, baseline = _upright(*glyph.origin, turns)
    return Word(glyph.text, max(start, min(along, end)), end, baseline, glyph.font.size, glyph.after_space)


def text_of(glyphs: Sequence[Glyph], rules: Sequence[Box], overlay: Overlay, asides: Asides) -> str:
    """Text that runs in another direction than most follows the rest."""
    letters, slanted = defaultdict[int, list[Word]](list), ""
    for glyph in glyphs:
        turns = round(glyph.font.degrees / 90)
        if abs(glyph.font.degrees - 90 * turns) > SLANT_DEGREES:
            slanted += " " * glyph.after_space + glyph.text
        else:
            letters[turns % 4].append(_letter(glyph, turns % 4))
    texts: list[str] = []
    for turns, own in sorted(letters.items(), key=lambda each: -len(each[1])) or [(0, [])]:
        lines = [_turned(each, turns) for each in rules]
        struck = struck_out(own, lines)
        asides.notice(*[STRUCK] * bool(struck))
        words = _words([each for place, each in enumerate(own) if place not in struck])
        if not texts:
            words += [
                each for box, text in overlay.texts for each in _typed(_turned(box, turns), text, words)
            ]
        texts.append(page_text(words, lines))
    text = "\n\n".join(filter(None, [*texts, slanted])).translate(_LIGATURES)
    return _reencoded(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"), asides)


def _typed(box: Box, text: str, words: Sequence[Word]) -> Iterator[Word]:
    """A field's value stands on the line of its label."""
    beside = [each for each in words if box.top <= each.middle[1] <= box.bottom]
    label = min(
        beside,
        key=lambda each: abs(each.right - box.left) + abs(each.baseline - box.bottom) / 10,
        default=None,
    )
    size = label.size if label else words[0].size if words else 10
    baseline = label.baseline if label else min(box.bottom, box.top + 1.2 * size)
    for number, line in enumerate(filter(str.strip, text.splitlines())):
        right = min(box.right, box.left + len(line) * size / 2)
        yield Word(" ".join(line.split()), box.left, right, baseline + number * size * 0.6, size)


def _touch(before: Word, after: Word) -> bool:
    size = max(before.size, after.size)
    near = -0.6 * size < after.left - before.right < WORD_GAP_EMS * size and after.left >= before.left
    return near and not after.spaced and abs(after.baseline - before.baseline) < 0.75 * size


def _words(letters: Sequence[Word]) -> list[Word]:
    """First runs of one size on one baseline; then a run takes in the marks that it touches."""
    runs: list[list[Word]] = []
    for letter in letters:
        last = runs[-1][-1] if runs else None
        if (
            last
            and last.size == letter.size
            and abs(last.baseline - letter.baseline) < 0.5
            and _touch(last, letter)
        ):
            runs[-1].append(letter)
        else:
            runs.append([letter])
    words: list[Word] = []
    for run in runs:
        word = run[0]._replace(text="".join(each.text for each in run), right=run[-1].right)
        if words and _is_mark(word, words[-1]):
            word = _as_mark(word, words[-1])
        elif words and words[-1].size < word.size and _is_mark(words[-1], word):
            words[-1] = _as_mark(words[-1], word)
        if words and _touch(words[-1], word):
            words[-1] = words[-1]._replace(text=words[-1].text + word.text, right=word.right)
        else:
            words.append(word)
    return words


def _is_mark(word: Word, beside: Word) -> bool:
    gap, rise = max(word.left - beside.right, beside.left - word.right), beside.baseline - word.baseline
    smaller = word.size < 0.9 * beside.size
    shifted = 0.15 < rise / beside.size < 0.75 or (smaller and 0.08 < -rise / beside.size < 0.5)
    return (
        shifted and word.size <= beside.size and len(word.text) <= LONGEST_MARK and gap < 0.45 * beside.size
    )


def _as_mark(word: Word, beside: Word) -> Word:
    text = (raised if word.baseline < beside.baseline else lowered)(word.text)
    return word._replace(text=text, baseline=beside.baseline, size=beside.size)


def _reencoded(text: str, asides: Asides) -> str:
    """Old programs draw Russian with a font that claims to be Western. No Western word is all accents."""
    if len(words := _ALL_ACCENTS.findall(text)) < 2 and not any(len(each) > 5 for each in words):
        return text
    runs = _MISENCODED.findall(text)
    with suppress(Invalid):
        meant = iter(decoded(" ".join(runs).encode("latin-1")).split(" "))
        asides.notice("its font names the wrong letters, and they were restored by their code page")
        return _MISENCODED.sub(lambda found: next(meant, found[0]), text)
    raise Invalid("its font names the wrong letters; print it to a new PDF, or scan it")
