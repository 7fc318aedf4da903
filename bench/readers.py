"""Pages a second of the PDF reader, beside bare libraries that only extract the text. It needs no servers.

python -m bench.readers FILE.pdf...    # after `pip install pypdf`
"""

import argparse
import os
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pdfplumber
import pypdfium2

from aura.domain.files import ReadOptions
from aura.files import dispatch
from aura.files.findings import Finding, FoundSignal, Source
from aura_services.embedded.programs import tesseract

MIN_SECONDS = 3


def cpu_seconds() -> float:
    """Of this process and its children, so that a busy machine changes little."""
    return sum(os.times()[:4])


def findings(path: Path) -> list[Finding]:
    """The reader may write beside `path`."""
    source = Source(
        path, path.name, path.name, datetime.now(UTC), ReadOptions(), ZoneInfo("UTC"), {}, tesseract=tesseract
    )
    return list(dispatch.read(source))


def text_of(found: list[Finding]) -> str:
    return "\n".join(each.signal.get("text", "") for each in found if isinstance(each, FoundSignal))


def by_aura(path: Path) -> str:
    return text_of(findings(path))


def by_pypdfium2(path: Path) -> str:
    return "\n".join(page.get_textpage().get_text_bounded() for page in pypdfium2.PdfDocument(path))


def by_pdfplumber(path: Path) -> str:
    with pdfplumber.open(path) as opened:
        return "\n".join(page.extract_text() for page in opened.pages)


def by_pypdf(path: Path) -> str:
    from pypdf import PdfReader

    return "\n".join(page.extract_text() for page in PdfReader(path).pages)


def pages_a_second(read: Callable[[Path], str], paths: Sequence[Path]) -> float:
    pages = sum(len(pypdfium2.PdfDocument(each)) for each in paths)
    for each in paths:  # loads what the library needs
        read(each)
    began, rounds = cpu_seconds(), 0
    while (spent := cpu_seconds() - began) < MIN_SECONDS:
        rounds += 1
        for each in paths:
            read(each)
    return pages * rounds / spent


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--show", action="store_true", help="print what each reader extracts instead")
    given = parser.parse_args()
    for reader in (by_aura, by_pypdfium2, by_pdfplumber, by_pypdf):
        name = reader.__name__.removeprefix("by_")
        if given.show:
            print(f"--- {name}", *map(reader, given.files), sep="\n")
        else:
            print(f"{name}: {pages_a_second(reader, given.files):.1f} pages a CPU second", flush=True)
