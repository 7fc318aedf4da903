"""Runs a reader as the gateway's worker does, with no servers."""

from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from aura.domain.files import ReadOptions
from aura.files import dispatch
from aura.files.findings import Finding, FoundSignal, Source
from aura_services.embedded.programs import tesseract


def findings(path: Path) -> list[Finding]:
    """The reader may write beside `path`."""
    source = Source(
        path, path.name, path.name, datetime.now(UTC), ReadOptions(), ZoneInfo("UTC"), {}, tesseract=tesseract
    )
    return list(dispatch.read(source))


def text_of(found: list[Finding]) -> str:
    return "\n".join(each.signal.get("text", "") for each in found if isinstance(each, FoundSignal))
