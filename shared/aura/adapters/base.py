"""The contract between the action-adapters service and an adapter."""

import json
from abc import abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

from pydantic import AfterValidator, BaseModel, ConfigDict, HttpUrl

from aura.domain.secret_names import SecretName as SecretName

MOST_REPLY_CHARACTERS = 4000


def _without_credentials(url: HttpUrl) -> HttpUrl:
    if url.username or url.password:
        raise ValueError("holds a user name or password, which would stay in the log for ever")
    return url


Url = Annotated[HttpUrl, AfterValidator(_without_credentials)]


class FetchedPage(NamedTuple):
    """Something that an effect brought back, which becomes a signal of its own."""

    origin: str
    text: str
    written_at: datetime | None
    metadata: dict[str, Any]


class Attachment(NamedTuple):
    name: str
    data: bytes


class Enclosures(NamedTuple):
    """What a letter takes from the store."""

    attachments: Sequence[Attachment] = ()
    references: Sequence[str] = ()  # Message-IDs; the last is that of the letter that it answers


@dataclass(frozen=True)
class Outcome:
    """`failed` means that the effect certainly did not happen. In any doubt, it is `unknown`."""

    state: Literal["succeeded", "failed", "unknown"]
    summary: str
    reply: str = ""
    passing: bool = False  # another try might go otherwise
    _document: FetchedPage | None = None


@dataclass(frozen=True)
class Effect:
    """One authorized action. `id` is its idempotency key: the same on every try."""

    id: str
    cortex: str
    operation: str
    arguments: dict[str, Any]
    reason: str
    premises: list[str]
    digest: str
    secret: Callable[[str], str] = field(repr=False)
    _request: Callable[[str, bytes], Awaitable[bytes]] = field(repr=False)
    _enclosures: Callable[[], Awaitable[Enclosures]] = field(repr=False)

    def _body(self) -> bytes:
        public = ("id", "cortex", "operation", "arguments", "reason", "premises", "digest")
        return json.dumps({name: getattr(self, name) for name in public}, ensure_ascii=False).encode()


class Adapter(BaseModel):
    """Its fields are the settings that an operation declares. The service times `run` out and retries it."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    arguments: ClassVar[dict[str, Any]] = {"type": "object"}  # the schema of an operation that gives none
    read_only: ClassVar[bool] = False  # has no effect on the world, so it is always safe to try again

    @abstractmethod
    async def run(self, effect: Effect) -> Outcome: ...
