from fastapi import APIRouter
from fastapi.responses import Response, StreamingResponse

from aura.commands.exporting import export
from aura_services.gateway.requests import CORTEX, Admin, Known, Route

router = APIRouter(prefix=CORTEX, route_class=Route, tags=["exports"])


@router.get("/export", response_class=Response, responses={200: {"content": {"application/x-ndjson": {}}}})
async def whole_cortex(caller: Admin, known: Known) -> Response:
    """Every commit and every original, decrypted, as JSON Lines."""
    headers = {"Content-Disposition": f'attachment; filename="{caller.cortex}.jsonl"'}
    return StreamingResponse(export(caller.core, known), 200, headers, "application/x-ndjson")
