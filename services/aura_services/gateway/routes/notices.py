from fastapi import APIRouter, Request

from aura.api import Channel, Page, Written
from aura.commands import channels
from aura.domain.notices.channels import ChannelRequest
from aura_services.gateway.requests import CORTEX, Admin, Route

router = APIRouter(prefix=CORTEX, route_class=Route, tags=["notices"])


@router.post("/channels")
async def add_channel(request: Request, caller: Admin, body: ChannelRequest) -> Written:
    """Send notices to an Apprise URL. The same URL again replaces its settings."""
    return await channels.add(caller.core, request.app.state.settings, caller.cortex, body, caller.name)


@router.get("/channels")
async def list_channels(caller: Admin) -> Page[Channel]:
    return Page(items=await channels.described(caller.core, caller.cortex))


@router.post("/channels/{id}/test")
async def test_channel(request: Request, caller: Admin, id: str) -> Channel:
    """Send a test notice now. If it does not go out, 409 with the cause."""
    return await channels.send_trial(caller.core, request.app.state.settings, caller.cortex, id)


@router.delete("/channels/{id}")
async def remove_channel(caller: Admin, id: str) -> Written:
    return await channels.remove(caller.core, caller.cortex, id, caller.name)
