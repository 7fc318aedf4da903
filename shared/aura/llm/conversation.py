"""The calls of one tick, with what each cost and exactly what was sent."""

from collections.abc import Sequence
from typing import Any, Protocol

from aura.domain.events.mind import ModelCall, Usage
from aura.llm.calls import Completion, Message


class Completer(Protocol):
    model: str

    async def complete(self, messages: Sequence[Message], schema: dict[str, Any]) -> Completion: ...


class Conversation:
    def __init__(self, endpoint: Completer) -> None:
        self._endpoint = endpoint
        self.model = endpoint.model
        self.calls: list[ModelCall] = []
        self.usage = Usage()

    async def complete(self, messages: Sequence[Message], schema: dict[str, Any]) -> Completion:
        completion = await self._endpoint.complete(messages, schema)
        self.usage += completion.usage
        self.calls.append(ModelCall(request=completion.request, reply=completion.text))
        return completion
