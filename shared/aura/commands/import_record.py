"""What the log keeps of an import itself: the original, how its tables were read, and how it ended."""

from aura.api import FileReport, Notice, Place
from aura.commands.erasing import destroy
from aura.core import Core
from aura.domain.events import Event
from aura.domain.events.base import FACTS
from aura.domain.events.files import (
    FileContent,
    FileRead,
    FileStored,
    ImportAddress,
    ImportEnded,
    ImportOutcome,
    ImportStarted,
    MappingContent,
    TableMapped,
)
from aura.files.findings import FoundTable, Source
from aura.language.text import clean, normal
from aura.log.originals import put_original
from aura.store.queries import imports
from aura.store.queries.erasure import Reach

MOST_RECORDED = 1000  # failures, and notices


async def address_by_name(core: Core, cortex: str, name: str) -> str:
    """An upload that gives no address is a new version of the one file that has its name."""
    earlier = await imports.addresses_of(core.db, cortex, name)
    return earlier[0] if len(earlier) == 1 else name


class ImportRecord:
    def __init__(
        self, core: Core, cortex: str, by: str, source: Source, sha256: str, report: FileReport
    ) -> None:
        self._core, self._cortex, self._by, self._source, self._sha256 = core, cortex, by, source, sha256
        self._namer = core.namer(cortex)
        self._file = self._namer.id("fil", sha256)
        self.report = report

    async def _append(self, *events: Event) -> None:
        self.report.position = await self._core.writer.append(self._cortex, FACTS, events)

    async def start(self) -> None:
        """Before anything of the file is stored. A second call does nothing."""
        if self.report.file:
            return
        self.report.file, source = self._file, self._source
        started = ImportStarted(
            id=self._file,
            series=self._namer.hash("path", source.address),
            by=self._by,
            content=ImportAddress(name=source.name, address=clean(source.address)),
            sources=(self._file,),
        )
        if await imports.is_stored(self._core.db, self._file):
            await self._append(started)
            return
        with source.path.open("rb") as file:
            key, parts = await put_original(self._core.broker, file)
            size = file.tell()
        content = FileContent(name=source.name, sha256=self._sha256, key=key)
        await self._append(
            FileStored(
                id=self._file, size=size, parts=parts, by=self._by, content=content, sources=(self._file,)
            ),
            started,
        )

    def mapped(self, table: FoundTable) -> list[TableMapped]:
        if not table.map:
            return []
        how = table.map.model_dump(mode="json", exclude_defaults=True)
        content = MappingContent(headers=tuple(table.headers), name=table.name, map=how)
        columns = self._namer.hash("headers", *sorted(map(normal, filter(None, table.headers))))
        return [TableMapped(id=self._file, columns=columns, content=content, sources=(self._file,))]

    async def end(self, way: str) -> None:
        """A file that gave nothing is kept too, with the cause."""
        core, report = self._core, self.report
        await self.start()
        await core.progress.wait(self._cortex, report.position)
        if await imports.repeats_an_erased_signal(core.db, self._file):
            reason = "its original is not kept, because it holds something that was erased"
            report.position = await destroy(core, self._cortex, Reach([self._file]), reason, self._by)
            report.notices.append(Notice(place=Place(name=report.name), text=reason))
        failed, notices = (
            tuple(each.model_dump(mode="json", exclude_defaults=True) for each in listed[:MOST_RECORDED])
            for listed in (report.failed, report.notices)
        )
        ended = ImportEnded(
            id=self._file,
            **report.model_dump(include={"new", "known", "claims", "failures"}),
            content=ImportOutcome(format=report.format, failed=failed, notices=notices),
            sources=(self._file,),
        )
        read = FileRead(id=self._file, way=way, items=report.new + report.known)
        await self._append(ended, *[read] * (not report.failures))
        await core.progress.wait(self._cortex, report.position)
