"""How far a loop has got, kept in JetStream so that any replica can go on from there."""

from contextlib import suppress
from typing import Generic, TypeVar

from pydantic import BaseModel, ValidationError

from aura.log.broker import Broker
from aura.log.keys import ContentKeys
from aura.log.layout import MARKS

V = TypeVar("V", bound=BaseModel)


class Mark(Generic[V]):
    def __init__(self, broker: Broker, keys: ContentKeys, subject: str, blank: V) -> None:
        self._broker, self._keys, self._subject = broker, keys, subject
        self._position = 0
        self.value = blank

    async def load(self) -> None:
        """One that is forged, or does not fit this code, is passed over."""
        if stored := await self._broker.last(MARKS, self._subject):
            self._position = stored.position
            with suppress(ValidationError):
                self.value = self.value.model_validate_json(self._keys.untagged(stored) or b"")

    async def save(self) -> None:
        """Raises Overtaken if another replica has saved since the load."""
        data = self._keys.tagged(self._subject, self.value.model_dump_json().encode())
        self._position = await self._broker.publish(self._subject, data, after=self._position)
