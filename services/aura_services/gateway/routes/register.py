import asyncio
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, BinaryIO, Literal

from fastapi import APIRouter, Depends, Query
from fastapi.responses import Response, StreamingResponse

from aura import api
from aura.commands import saved_views
from aura.deadlines import off_the_clock, restart_clock
from aura.domain.inputs import validated
from aura.domain.register.query import REGISTER_QUERY, RegisterQuery
from aura.messages.translation import Language
from aura.reports import spreadsheets
from aura.store.knowledge import Knowledge
from aura.store.register import answers
from aura_services.gateway.requests import CORTEX, Known, Operator, Part, Reader, Route

router = APIRouter(prefix=CORTEX, route_class=Route, tags=["register"])

Many = list[str] | None


async def _query(
    columns: Annotated[Many, Query(description="Predicates, with commas between.")] = None,
    where: Annotated[
        Many, Query(description="Such as end_date>=2027-01-01; with = != < <= > >= or ~.")
    ] = None,
    order_by: Annotated[Many, Query(description="A predicate, or -predicate.")] = None,
    group_by: str | None = None,
    sum: Annotated[Many, Query()] = None,
) -> RegisterQuery:
    given = {"columns": columns, "where": where, "order_by": order_by, "group_by": group_by, "sum": sum}
    return validated(REGISTER_QUERY, {name: each for name, each in given.items() if each})


@router.get(
    "/register",
    response_model=api.Register,
    responses={200: {"content": {each: {} for each in spreadsheets.MEDIA_TYPES.values()}}},
)
async def register(
    known: Known,
    part: Part,
    query: Annotated[RegisterQuery, Depends(_query)],
    format: Annotated[
        Literal["json", "csv", "xlsx"], Query(description="A file holds all the rows.")
    ] = "json",
    language: Annotated[Language, Query(description="Of a file's headers, dates and numbers.")] = "en",
) -> api.Register | Response:
    """Beliefs as a table: a row for each subject or, with `group_by` or `sum`, for each group."""
    if format == "json":
        return await answers.register(known, query, part)
    day = known.valid_at.astimezone(known.zone).date()
    headers = {"Content-Disposition": f'attachment; filename="register-{day}.{format}"'}
    return StreamingResponse(
        _parts(await _written(known, query, format, language)), 200, headers, spreadsheets.MEDIA_TYPES[format]
    )


@router.get("/register/views")
async def list_views(caller: Reader) -> api.Page[api.SavedView]:
    return api.Page(items=await saved_views.listed(caller.core, caller.cortex))


@router.put("/register/views/{name:text}")
async def save_view(caller: Operator, name: str, body: RegisterQuery) -> api.Written:
    """Keep a query for everyone who reads this cortex. The same name again replaces it."""
    return await saved_views.save(caller.core, caller.cortex, name, body, caller.name)


@router.delete("/register/views/{name:text}")
async def remove_view(caller: Operator, name: str) -> api.Written:
    return await saved_views.remove(caller.core, caller.cortex, name, caller.name)


async def _written(
    known: Knowledge, query: RegisterQuery, format: spreadsheets.Format, language: Language
) -> BinaryIO:
    """Whole before any of it is sent, so that a failure is an error and never a short file."""
    with tempfile.TemporaryDirectory() as folder:
        path, is_first = Path(folder, f"register.{format}"), True
        file = (spreadsheets.CsvFile if format == "csv" else spreadsheets.XlsxFile)(path, language)
        try:
            async for table in answers.whole_register(known, query):
                sums = query.sum if query.is_grouped else None
                head = spreadsheets.headers(table, sums, query.group_by, language)
                file.write([*[head] * is_first, *spreadsheets.lines(table, known.zone, language)])
                is_first = False
                restart_clock()
        finally:
            with off_the_clock():
                await asyncio.to_thread(file.close)
        return await asyncio.to_thread(_opened, path)


def _opened(path: Path) -> BinaryIO:
    """It stays readable after its folder is gone."""
    return path.open("rb")


def _parts(file: BinaryIO) -> Iterator[bytes]:
    with file:
        while data := file.read(2**20):
            yield data
