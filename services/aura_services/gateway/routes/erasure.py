from fastapi import APIRouter
from pydantic import Field

from aura.api import Erasure, Written
from aura.commands import erasing
from aura.domain.inputs import Input, Name, Note, Text
from aura_services.gateway.requests import CORTEX, Eraser, Route

router = APIRouter(prefix=CORTEX, route_class=Route, tags=["erasure"])


class _Sparing(Input):
    keep: list[Text] = Field(default=[], max_length=1000, description="Ids that only seem to be about it.")


class ErasurePreview(_Sparing):
    signal: Text | None = None
    subject: Name | None = None


class EntityErasure(_Sparing):
    subject: Name
    reason: Note
    digest: Name | None = Field(default=None, description="A preview's. If it no longer fits, 409.")


@router.post("/erasure/preview")
async def preview_erasure(caller: Eraser, body: ErasurePreview) -> Erasure:
    """What erasing a signal, or an entity, would destroy. Nothing changes."""
    return await erasing.preview(caller.core, caller.cortex, body.signal, body.subject, body.keep)


@router.post("/erasure")
async def erase_entity(caller: Eraser, body: EntityErasure) -> Written:
    """Destroy all that is held about an entity."""
    return await erasing.erase_entity(
        caller.core, caller.cortex, body.subject, body.keep, body.digest, body.reason, caller.name
    )
