import asyncio
import hashlib
import json
from collections.abc import AsyncIterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import Field
from starlette.requests import ClientDisconnect

from aura.api import Counted, Failure, File, FileReport, Notice, Undone, Written
from aura.commands import ticks, undoing
from aura.commands.import_record import address_by_name
from aura.commands.importing import Import
from aura.domain.charter import CharterState
from aura.domain.files import MAX_FILE_BYTES, ReadOptions, size_text
from aura.domain.inputs import Input, Moment, Name, Note, at_field
from aura.errors import AuraError, Invalid, NotFound, TooLarge, Unavailable
from aura.files.findings import Source
from aura.language.dates import parse_moment
from aura.log.originals import get_original
from aura.messages.translation import Language
from aura.store.queries import files
from aura_services.gateway.languages import language_of, put_in
from aura_services.gateway.problems import explained
from aura_services.gateway.requests import CORTEX, Known, Operator, Part, Producer, Reader, Route

router = APIRouter(prefix=CORTEX, route_class=Route, tags=["files"])

LINES = "application/x-ndjson"
PROGRESS_SECONDS = 0.5
_BYTES = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}


class Upload(ReadOptions):
    name: Name = Field(description="Its ending says what kind of file it is.")
    modified: Moment | None = Field(None, description="The file's own time. Default: now.")
    address: str | None = Field(None, max_length=4000, description="Tells it from its namesakes.")
    dry_run: bool = False


async def _received(request: Request, path: Path) -> str:
    too_large = TooLarge(f"the file is over {size_text(MAX_FILE_BYTES)}; split it")
    if int(request.headers.get("content-length", 0)) > MAX_FILE_BYTES:
        raise too_large
    digest = hashlib.sha256()
    try:
        with path.open("wb") as file:
            async for chunk in request.stream():
                if file.tell() + len(chunk) > MAX_FILE_BYTES:
                    raise too_large
                file.write(chunk)
                digest.update(chunk)
    except ClientDisconnect:
        raise Invalid("the upload was cut short") from None
    except OSError as error:
        raise Unavailable(f"the gateway has no room for the file in its TMPDIR: {error.strerror}") from None
    return digest.hexdigest()


@router.post("/files", openapi_extra={"requestBody": _BYTES}, response_model=FileReport)
async def upload(
    request: Request, caller: Producer, given: Annotated[Upload, Query()]
) -> Response | FileReport:
    """The body is the file. The answer comes once it can be queried.

    With `Accept: application/x-ndjson`, lines of `{"progress": share}` come before the report.
    """
    core, state = caller.core, request.app.state
    if request.state.content_type.startswith("multipart/"):
        raise Invalid("send the file itself as the body, as `curl --data-binary @FILE` does, not a form")
    options = ReadOptions(**given.model_dump(include=set(ReadOptions.model_fields)))
    options.maps()
    try:
        zone = (await core.charter(caller.cortex)).zone
    except NotFound:
        if not given.dry_run:
            raise
        zone = CharterState().zone
    times = {}
    for name, text in (("as_of", given.as_of), ("modified", given.modified)):
        with at_field(name):
            times[name] = parse_moment(text, zone)[0] if text else core.now()
    with ExitStack() as stack:
        path = Path(stack.enter_context(TemporaryDirectory(prefix="aura-upload-"))) / "file"
        digest = await _received(request, path)
        modified = min(times["modified"], core.now())
        address = given.address or await address_by_name(core, caller.cortex, given.name)
        source = Source(path, given.name, address, modified, options, zone, {})
        job = Import(
            core, state.intake, state.settings, caller.cortex, caller.token, source, digest, given.dry_run
        )
        if LINES not in request.headers.get("accept", ""):
            return await job.run(state.readers.read)
        folder, task = stack.pop_all(), asyncio.create_task(job.run(state.readers.read))
        task.add_done_callback(lambda _: folder.close())
        return StreamingResponse(_progress(job, task, language_of(request)), media_type=LINES)


async def _progress(job: Import, task: asyncio.Task[FileReport], language: Language) -> AsyncIterator[str]:
    try:
        while not (await asyncio.wait([task], timeout=PROGRESS_SECONDS))[0]:
            yield json.dumps({"progress": round(job.share, 4)}) + "\n"
        put_in(language, task.result())
        yield json.dumps(task.result().model_dump(mode="json")) + "\n"  # ASCII: only this ends a line
    except AuraError as error:
        yield json.dumps(explained(error.status, error.detail, language)) + "\n"
    finally:
        task.cancel()


@router.get("/files")
async def list_files(
    known: Known,
    part: Part,
    latest_first: bool = False,
    name: Annotated[str, Query(max_length=200, description="A part of it.")] = "",
) -> Counted[File]:
    return await files.files(known, part, latest_first, name)


@router.get("/files/{id}")
async def file(known: Known, id: str) -> File:
    return await files.file(known, id)


@router.get("/files/{id}/failures")
async def list_failures(known: Known, part: Part, id: str) -> Counted[Failure]:
    """The first 1,000 are kept. The file's `failures` counts them all."""
    return await files.failures(known, id, part)


@router.get("/files/{id}/notices")
async def list_notices(known: Known, part: Part, id: str) -> Counted[Notice]:
    return await files.notices(known, id, part)


class Undoing(Input):
    reason: Note = "the import was undone"


@router.post("/files/{id}/undo")
async def undo(caller: Operator, id: str, body: Undoing | None = None) -> Undone:
    """Retract the claims that only this file holds, so that it can be imported afresh."""
    return await undoing.undo(caller.core, caller.cortex, id, (body or Undoing()).reason, caller.name)


@router.post("/files/{id}/reread")
async def reread(caller: Operator, id: str) -> Written:
    """Read the file's texts again. Unconfirmed readings that are not made again are withdrawn."""
    return await ticks.reread(caller.core, caller.cortex, id, caller.name)


@router.get("/files/{id}/original", response_class=Response, responses={200: _BYTES})
async def original(caller: Reader, known: Known, id: str) -> Response:
    name, key, parts = await files.original(known, id)
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}",
        "X-Content-Type-Options": "nosniff",
    }
    return StreamingResponse(
        get_original(caller.core.broker, key, parts), 200, headers, "application/octet-stream"
    )
