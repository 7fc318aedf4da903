"""Text from a picture of a page, in Russian and English, by Tesseract."""

import io
import math
import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring
from PIL import Image, ImageFilter

from aura.errors import Unavailable
from aura.files.formatting import STRUCK, Asides
from aura.files.page_layout import page_text
from aura.files.page_words import Box, Word, struck_out
from aura.files.pages import PageReading
from aura.files.scan_cleaning import (
    HEADLINE_FROM_PIXELS,
    WORD_HEIGHT_PIXELS,
    evenly_lit,
    headline_height,
    is_stroke_of,
    levelled,
    without_dust,
    without_rules,
    without_words,
    word_height,
)

DPI = 300
MAX_PIXELS = 20_000_000
PAGE_SECONDS = 180
SURE_PAGE_FROM = 85  # Tesseract's confidence, as a mean over the letters
SURE_FIGURE_FROM = 70
LEGIBLE_FROM = 50
HEADLINE_WORD_FROM = 75  # stamps and signatures score less
MOST_DOUBTS_NAMED = 8
MAX_ENLARGEMENT = 4
_POINTS = 72 / DPI
_LATIN, _CYRILLIC = "ABCEHKMOPTXaceopxy", "АВСЕНКМОРТХасеорху"


class _Recognised(NamedTuple):
    word: Word
    confidence: float
    box: Box  # in pixels

    @property
    def is_running_text(self) -> bool:
        """A single sign may be a piece of a headline's letter."""
        is_small = self.box.bottom - self.box.top < HEADLINE_FROM_PIXELS
        return is_small and len(self.word.text) > 1 and self.confidence >= LEGIBLE_FROM


class _Found(NamedTuple):
    words: list[Word]
    confidences: list[float]
    rules: list[Box]

    @property
    def confidence(self) -> float:
        return fmean(self.confidences, [len(each.text) for each in self.words]) if self.words else 0


def _tesseract(program: Path, picture: Image.Image, *options: str) -> bytes:
    picture.save(data := io.BytesIO(), "PPM")
    try:
        done = subprocess.run(
            [program, "stdin", "stdout", "--dpi", str(DPI), *options],
            input=data.getvalue(),
            capture_output=True,
            timeout=PAGE_SECONDS,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # its threads only slow it down
        )
    except subprocess.TimeoutExpired:
        raise Unavailable(f"Tesseract took over {PAGE_SECONDS} s for a page") from None
    except OSError as error:
        raise Unavailable(f"Tesseract does not start: {error.strerror}") from None
    if done.returncode and "osd" not in options:
        raise Unavailable(f"Tesseract failed: {done.stderr.decode(errors='replace').strip()[-200:]}")
    return done.stdout


def _numbers(element: Element, name: str) -> list[float]:
    found = re.search(rf"\b{name} ([-\d. e]+)", element.get("title", ""))
    return [float(each) for each in found[1].split()] if found else [0, 0]


def _words(program: Path, picture: Image.Image) -> Iterator[_Recognised]:
    page = fromstring(
        _tesseract(program, picture, "-l", "rus+eng", "--psm", "6", "-c", "tessedit_create_hocr=1")
    )
    for line in page.iterfind(".//{*}p/{*}span"):
        start, _, _, bottom = _numbers(line, "bbox")
        (slope, offset), size = _numbers(line, "baseline"), _numbers(line, "x_size")[0]
        for element in line:
            box = Box(*_numbers(element, "bbox"))
            if text := "".join(element.itertext()).strip().strip("|"):
                baseline = bottom + offset + slope * (box.left - start)
                word = Word(text, box.left, box.right, baseline, size or 40).scaled(_POINTS)
                yield _Recognised(word, _numbers(element, "x_wconf")[0], box)


def _headlines(program: Path, page: Image.Image, scale: float) -> list[_Recognised]:
    """Read at the size of running text, and put back at their own."""
    small, _ = without_rules(_scaled(page, scale))
    return [
        _Recognised(
            word.scaled(1 / scale),
            confidence,
            Box(*(side / scale for side in box)),
        )
        for word, confidence, box in _words(program, small)
        if confidence >= HEADLINE_WORD_FROM and box.bottom - box.top > WORD_HEIGHT_PIXELS * scale
    ]


def _found(program: Path, picture: Image.Image) -> _Found:
    """Tesseract passes over very large type, and its strokes pass for ruled lines. So it is read apart."""
    cleaned, rules = without_rules(picture := levelled(picture))
    found = list(_words(program, cleaned))
    usual = [each.box for each in found if each.is_running_text]
    if usual and (height := headline_height(without_words(cleaned, usual))):
        large = _headlines(program, without_words(picture, usual), WORD_HEIGHT_PIXELS / height)
        found = [
            each for each in found if not any(word.box.holds(*each.box.middle) for word in large)
        ] + large
        rules = [each for each in rules if not any(is_stroke_of(each, word.box) for word in large)]
    return _Found(
        [each.word for each in found],
        [each.confidence for each in found],
        [Box(*(side * _POINTS for side in each)) for each in rules],
    )


def _prepared(picture: Image.Image) -> Image.Image:
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    if picture.mode.startswith("I;16"):
        picture = picture.point(lambda level: level / 256)
    picture = evenly_lit(_scaled(picture.convert("L"), 1))
    enlarged = min(MAX_ENLARGEMENT, WORD_HEIGHT_PIXELS / word_height(picture))
    return without_dust(_scaled(picture, enlarged).filter(ImageFilter.MedianFilter(3)))


def _scaled(picture: Image.Image, wanted: float) -> Image.Image:
    scale = min(wanted, math.sqrt(MAX_PIXELS / (picture.width * picture.height)))
    size = (round(picture.width * scale) or 1, round(picture.height * scale) or 1)
    return picture.resize(size, Image.Resampling.BICUBIC)


def _in_one_script(words: Sequence[Word]) -> list[Word]:
    """A word whose letters look the same in both alphabets, such as ООО, goes by the rest of the page."""
    letters = "".join(each.text for each in words)
    russian = len(re.findall("[а-яё]", letters)) > len(re.findall("[a-z]", letters))
    theirs, ours = (_LATIN, _CYRILLIC) if russian else (_CYRILLIC, _LATIN)
    alike, table = (
        re.compile(rf"[\W{theirs}{'а-яёА-ЯЁ' if russian else 'a-zA-Z'}]+"),
        str.maketrans(theirs, ours),
    )
    return [
        each._replace(text=each.text.translate(table)) if alike.fullmatch(each.text) else each
        for each in words
    ]


def _doubt(found: _Found) -> str | None:
    if found.confidence < SURE_PAGE_FROM:
        return f"OCR has low confidence in this page ({found.confidence:.0f} of 100); get a better scan"
    unsure = [
        word.text
        for word, confidence in zip(found.words, found.confidences, strict=True)
        if confidence < SURE_FIGURE_FROM and any(map(str.isdecimal, word.text))
    ]
    named = ", ".join(f"“{each}”" for each in unsure[:MOST_DOUBTS_NAMED]) + "…" * (
        len(unsure) > MOST_DOUBTS_NAMED
    )
    return f"OCR has low confidence in these figures: {named}" if unsure else None


def recognised(picture: Image.Image, program: Path, asides: Asides) -> PageReading:
    picture = _prepared(picture)
    found = _found(program, picture)
    if found.words and found.confidence < SURE_PAGE_FROM:  # it may lie on its side
        told = _tesseract(program, picture, "-l", "osd", "--psm", "0", "-c", "min_characters_to_try=15")
        if (turn := re.search(rb"Rotate: (\d+)", told)) and int(turn[1]):
            turned = _found(program, picture.rotate(-int(turn[1]), expand=True))
            found = max(found, turned, key=lambda each: each.confidence)
    if found.confidence < LEGIBLE_FROM:
        return PageReading("", doubt="OCR has too low confidence to read this page" if found.words else None)
    struck = struck_out(found.words, found.rules)
    asides.notice(*[STRUCK] * bool(struck))
    words = _in_one_script([each for place, each in enumerate(found.words) if place not in struck])
    return PageReading(page_text(words, found.rules), True, _doubt(found))
