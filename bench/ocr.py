"""The share of amounts and dates that OCR gets right, on scans made from real contracts' text.

python -m bench.ocr CUAD.jsonl PROCUREMENT.jsonl --part test
"""

import argparse
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import pypdfium2

from aura.files.findings import FileNotice
from aura.language.spans import find_full_dates, find_money, sentences
from aura_services.embedded.programs import tesseract
from bench.contract_sets import rows_of
from bench.readers import cpu_seconds, findings, text_of
from tests.harness.scans import DPI, printed, scanned

FONTS = ("LiberationSerif-Regular.ttf", "LiberationSans-Regular.ttf", "DejaVuSans.ttf", "DejaVuSerif.ttf")


def figures(text: str) -> Counter[str]:
    text = " ".join(text.split())
    amounts = [money.text for _, money in find_money(text)]
    return Counter(amounts + [day.text for _, day in find_full_dates(text)])


def pages(path: Path, part: str, most: int) -> Iterator[tuple[bytes, str]]:
    """Of the sentences that hold an amount or a date, in four fonts by turns, at 10 to 12 points."""
    said = [" ".join(each.text.split()) for row in rows_of(path, part) for each in sentences(row["text"])]
    left = [re.sub("_{3,}", "___", each) for each in dict.fromkeys(said) if figures(each) and len(each) < 900]
    for seed, font in enumerate(islice(cycle(FONTS), most)):
        taken = []
        while left and sum(map(len, taken)) < 2200:
            taken.append(left.pop(0))
        for page, text in printed("\n".join(taken), font, 10 + seed % 3):
            yield scanned(page, seed), text


def bare(scan: Path) -> str:
    pypdfium2.PdfDocument(scan)[0].render(scale=DPI / 72).to_pil().save(picture := scan.with_suffix(".png"))
    command = [tesseract(), picture, "stdout", "-l", "rus+eng", "--dpi", str(DPI)]
    return subprocess.run(command, capture_output=True, text=True, env={"OMP_THREAD_LIMIT": "1"}).stdout


def measure(path: Path, part: str, most: int, beside: bool) -> None:
    counts = Counter[str]()
    with TemporaryDirectory() as folder:
        for data, text in pages(path, part, most):
            (scan := Path(folder) / "scan.pdf").write_bytes(data)
            began, right, found = cpu_seconds(), figures(text), findings(scan)
            counts["CPU ms"] += round(1000 * (cpu_seconds() - began))
            ours = figures(text_of(found))
            flagged = any(isinstance(each, FileNotice) and "confidence" in each.text for each in found)
            counts.update(pages=1, figures=right.total(), ours=(right & ours).total(), flagged=flagged)
            counts.update(wrong=(ours - right).total(), unflagged=(ours - right).total() * (not flagged))
            if beside:
                began = cpu_seconds()
                counts.update(bare=(right & figures(bare(scan))).total())
                counts["bare CPU ms"] += round(1000 * (cpu_seconds() - began))
            if right != ours:
                print(f"  missed {list(right - ours)}, made up {list(ours - right)}", flush=True)
    print(path.name, dict(counts), f"right: {counts['ours'] / counts['figures']:.1%}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--part", default="test")
    parser.add_argument("--pages", type=int, default=24, help="of each set, at most")
    parser.add_argument("--alone", action="store_true", help="without bare Tesseract beside it")
    given = parser.parse_args()
    for each in given.sets:
        measure(each, given.part, given.pages, not given.alone)
