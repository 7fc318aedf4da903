"""A scan or a photo made ready for OCR: evenly lit, level, and without its ruled lines."""

import math
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

from aura.files.page_words import Box

MAX_SKEW_DEGREES = 6
INK_BELOW = 150  # of 255
FAINT_INK_BELOW = 200  # of grey or faded type
WORD_HEIGHT_PIXELS = 34  # of 11-point text at 300 dpi; the other sizes are at this scale
RULE_FROM_PIXELS = 85  # longer than any stroke of a letter in running text
THICKEST_RULE_PIXELS = 14
HEADLINE_FROM_PIXELS = 60
_HEADLINE_STRIPS = 3
_STRIP_PIXELS = 96
_DUST_REACH_PIXELS = 26

Pixels = NDArray[np.uint8]


def evenly_lit(picture: Image.Image) -> Image.Image:
    """Divides by the paper's own brightness, which is the brightest around each place."""
    small = picture.reduce(16).filter(ImageFilter.MaxFilter(7)).filter(ImageFilter.BoxBlur(3))
    paper = np.asarray(small.resize(picture.size, Image.Resampling.BILINEAR), np.float32)
    return Image.fromarray(
        (255 * np.asarray(picture, np.float32) / paper.clip(1)).clip(0, 255).astype(np.uint8)
    )


def levelled(picture: Image.Image) -> Image.Image:
    """Turned to the angle at which the ink falls into the sharpest rows."""
    ys, xs = np.nonzero(np.asarray(picture.reduce(2)) < INK_BELOW)
    step = len(xs) // 200_000 + 1
    ys, xs = ys[::step], xs[::step]

    def sharpness(degrees: float) -> float:
        rows = np.rint(ys - xs * math.tan(math.radians(degrees))).astype(np.int64)
        return float(np.square(np.bincount(rows - rows.min()).astype(np.float64)).sum())

    if not len(xs):
        return picture
    rough = max(
        (quarter / 4 for quarter in range(-4 * MAX_SKEW_DEGREES, 4 * MAX_SKEW_DEGREES + 1)), key=sharpness
    )
    angle = max((rough + part / 25 for part in range(-5, 6)), key=sharpness)
    return (
        picture.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
        if abs(angle) > 0.05
        else picture
    )


def _band_heights(picture: Image.Image) -> NDArray[np.intp]:
    """Of the bands of ink, in upright strips too narrow for skew to matter."""
    ink = np.asarray(picture) < INK_BELOW
    strips = np.add.reduceat(ink, np.arange(0, picture.width, _STRIP_PIXELS), axis=1, dtype=np.int16).T
    _, places = np.nonzero(np.diff(strips > 1, axis=1, prepend=False, append=False))
    heights = places[1::2] - places[::2]
    return heights[(heights > 5) & (heights < 400)]


def word_height(picture: Image.Image) -> float:
    """The usual one, in pixels."""
    heights = _band_heights(picture)
    return float(np.median(heights)) if len(heights) else WORD_HEIGHT_PIXELS


def without_dust(picture: Image.Image) -> Image.Image:
    """Whitens whatever has almost no ink around it. A point or a comma has its word beside it."""
    ink = picture.point(lambda level: 255 * (level < FAINT_INK_BELOW))
    near_a_letter = ink.filter(ImageFilter.BoxBlur(_DUST_REACH_PIXELS)).point(lambda level: 255 * (level > 3))
    return Image.composite(picture, Image.new("L", picture.size, 255), near_a_letter)


def _level_rules(pixels: Pixels) -> list[Box]:
    rows, places = np.nonzero(np.diff(pixels < INK_BELOW, axis=1, prepend=False, append=False))
    long = places[1::2] - places[::2] >= RULE_FROM_PIXELS
    runs = zip(rows[::2][long].tolist(), places[::2][long].tolist(), places[1::2][long].tolist(), strict=True)
    done, growing = list[Box](), list[Box]()
    for y, in_row in groupby(runs, key=lambda run: run[0]):
        done += [each for each in growing if each.bottom < y]
        growing = [each for each in growing if each.bottom >= y]
        for _, left, right in in_row:
            met = [each for each in growing if each.left <= right and left <= each.right]
            corners = [(left, y), (right, y + 1), *(corner for each in met for corner in each.corners)]
            growing = [*(each for each in growing if each not in met), Box.around(corners)]
    return [each for each in done + growing if each.bottom - each.top <= THICKEST_RULE_PIXELS]


def without_rules(picture: Image.Image) -> tuple[Image.Image, list[Box]]:
    """Tesseract reads a table's lines as letters, and passes over what they enclose."""
    pixels = np.array(picture)
    upright = [Box(each.top, each.left, each.bottom, each.right) for each in _level_rules(pixels.T)]
    level = _level_rules(pixels)
    # A headline's letters have long strokes too, but only a table's meet a line that is longer still.
    long = [each for each in level if each.right - each.left > 2 * RULE_FROM_PIXELS]
    rules = [*level, *(each for each in upright if any(each.meets(line) for line in long))]
    for rule in rules:
        left, top, right, bottom = map(int, rule)
        pixels[max(0, top - 1) : bottom + 1, max(0, left - 1) : right + 1] = 255
    return Image.fromarray(pixels), rules


def without_words(picture: Image.Image, words: Sequence[Box]) -> Image.Image:
    draw = ImageDraw.Draw(rest := picture.copy())
    for left, top, right, bottom in words:
        draw.rectangle((left - 4, top - 4, right + 4, bottom + 4), fill=255)
    return rest


def headline_height(picture: Image.Image) -> float | None:
    """In pixels, if there is large type."""
    heights = _band_heights(picture)
    tall = heights[heights >= HEADLINE_FROM_PIXELS]
    return float(np.median(tall)) if len(tall) >= _HEADLINE_STRIPS else None


def is_stroke_of(rule: Box, word: Box) -> bool:
    """A line that strikes a word out is longer than a letter is tall."""
    return word.meets(rule) and rule.right - rule.left < 1.2 * (word.bottom - word.top)
