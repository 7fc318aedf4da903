"""Seals to keep elsewhere. Against them, a log shows that its tail has not been cut."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from aura.domain.events.base import SEALS
from aura.errors import Invalid
from aura.log.broker import Broker
from aura.log.layout import LOG, subject_of
from aura.log.reader import Reader


class KeptSeal(BaseModel):
    cortex: str
    position: int
    time: datetime
    message: str  # as it is in the log: signed, and with no content


class KeptSeals(BaseModel):
    root_key: str
    seals: list[KeptSeal]

    @classmethod
    def read(cls, path: Path) -> "KeptSeals":
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError:
            raise Invalid(f"{path} is not a file that `aura seal` wrote") from None


async def kept_seals(broker: Broker, reader: Reader, sequences: Iterable[tuple[str, int]]) -> KeptSeals:
    seals = []
    for cortex, sequence in sequences:
        stored = await broker.next(LOG, subject_of(cortex, SEALS), sequence - 1)
        assert stored
        position, _, time, data = (await reader.check(stored)).original
        seals.append(KeptSeal(cortex=cortex, position=position, time=time, message=data.decode()))
    return KeptSeals(root_key=reader.root_key, seals=seals)
