from typing import TYPE_CHECKING, Annotated

from fastapi import APIRouter, Query, Request

from aura.api import Reply
from aura.commands.standpoint import standpoint
from aura.domain.inputs import Input, Moment, Note
from aura.llm import asking
from aura.settings import Settings
from aura.store.knowledge import Knowledge
from aura_services.gateway.requests import CORTEX, AskedMoment, Known, Reader, Route

if TYPE_CHECKING:
    from aura.llm.endpoint import Endpoint

router = APIRouter(prefix=CORTEX, route_class=Route, tags=["knowledge"])


class Question(Input):
    question: Note
    valid_at: Moment | None = None
    known_at: Moment | int | None = None


class Asker:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._endpoint: Endpoint | None = None

    async def ask(self, known: Knowledge, question: str, dated: bool) -> Reply:
        if self._endpoint is None and self._settings.model not in ("none", "local"):
            from aura.llm.endpoint import Endpoint  # slow to load, and many gateways are never asked

            self._settings.require_endpoint()
            self._endpoint = Endpoint(self._settings)
        return await asking.ask(known, question, self._endpoint, self._settings.view_tokens // 2, dated)


@router.get("/ask")
async def ask(request: Request, known: Known, moment: AskedMoment, q: Annotated[Note, Query()]) -> Reply:
    """Without `valid_at`, a date in the question is the date asked about."""
    asker: Asker = request.app.state.asker
    return await asker.ask(known, q, moment is not None)


@router.post("/ask")
async def ask_in_a_body(request: Request, caller: Reader, body: Question) -> Reply:
    """The same, for a question that should stay out of URLs."""
    query = request.query_params
    valid_at, known_at = (
        body.valid_at or query.get("valid_at"),
        query.get("known_at") if body.known_at is None else str(body.known_at),
    )
    known = await standpoint(caller.core, caller.cortex, query.get("after"), known_at, valid_at)
    asker: Asker = request.app.state.asker
    return await asker.ask(known, body.question, bool(valid_at))
