from datetime import UTC, datetime
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest

from aura.domain.files import ReadOptions
from aura.files import dispatch
from aura.files.findings import FileNotice, FoundSignal, FoundTable, ReadFailure, Rows, Source
from aura_services.embedded.programs import tesseract


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("readers") / "file"

    def read(name, data, types=None, tesseract=tesseract, **options):
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        modified, zone = datetime(2026, 5, 1, tzinfo=UTC), ZoneInfo("Europe/Moscow")
        given = ReadOptions(**options)
        found = list(
            dispatch.read(Source(path, name, name, modified, given, zone, types or {}, tesseract=tesseract))
        )
        items = [each for each in found if isinstance(each, FoundSignal)]
        items += [item for each in found if isinstance(each, Rows) for item in each.items]
        claims = [claim for each in items for claim in each.signal.get("claims", ())]
        return SimpleNamespace(
            items=items,
            signals=[each.signal for each in items],
            texts=[each.signal.get("text") for each in items],
            claims=claims,
            cells={
                (each["subject"]["name"], each["predicate"]): each["value"]
                for each in claims
                if "quote" in each
            },
            types={
                c.predicate: c.type for each in found if isinstance(each, FoundTable) for c in each.columns
            },
            failed=[each for each in found if isinstance(each, ReadFailure)],
            notices=[each.text for each in found if isinstance(each, FileNotice)],
        )

    return read
