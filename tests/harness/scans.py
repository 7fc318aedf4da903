"""Pages as a cheap scanner gives them: 200 dpi, slightly skewed, noisy, and saved as JPEG."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

DPI = 200
WIDTH, HEIGHT, MARGIN = 1654, 2339, 150


def printed(text, font="DejaVuSerif.ttf", points=11):
    """The pages, each with the text that is on it."""
    face = ImageFont.truetype(font, round(points * DPI / 72))
    lines = []
    for paragraph in filter(str.strip, text.split("\n")):
        lines.append("")
        for word in paragraph.split():
            if face.getlength(f"{lines[-1]} {word}") > WIDTH - 2 * MARGIN:
                lines.append("")
            lines[-1] = f"{lines[-1]} {word}".lstrip()
    step = round(1.3 * face.size)
    most = (HEIGHT - 2 * MARGIN) // step
    for first in range(0, len(lines), most):
        page = Image.new("L", (WIDTH, HEIGHT), 255)
        for number, line in enumerate(lines[first : first + most]):
            ImageDraw.Draw(page).text((MARGIN, MARGIN + number * step), line, font=face, fill=0)
        yield page, " ".join(lines[first : first + most])


def scanned(page, seed=0, form="PDF", blur=0.5):
    random = np.random.default_rng(seed)
    skewed = page.rotate(random.uniform(-1.5, 1.5), Image.Resampling.BICUBIC, fillcolor=255)
    pixels = 20 + 0.87 * np.asarray(skewed.filter(ImageFilter.GaussianBlur(blur)), float)
    pixels += random.normal(0, 10, pixels.shape)
    pixels[random.random(pixels.shape) < 0.0005] = 40  # dust
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(
        file := io.BytesIO(), form, resolution=DPI, quality=75
    )
    return file.getvalue()
