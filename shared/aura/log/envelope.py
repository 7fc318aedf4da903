"""The bytes of one commit. docs/format.md describes them."""

import base64
import os
import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import from_json, to_json

from aura.domain.events import EVENT_TYPES, Event
from aura.domain.inputs import describe
from aura.errors import AuraError
from aura.log.broker import Stored
from aura.log.signing import Signer

FORMAT = 2
_NONCE_BYTES = 12

# The frame is the same in every format, so that old code can tell a newer commit from a forgery.
_FRAME = re.compile(rb'\{"signer":"([0-9a-f]{64})","signature":"([A-Za-z0-9+/]{86}==)","commit":')
_COPY = re.compile(rb'\{"format":2,"position":(\d+),"time":"([^"]+)","moved":')


class NoCommit(Exception):
    """A message on the log that no certified key wrote there. It is quarantined."""


class Unreadable(AuraError):
    """A true commit that this code cannot apply. Its partition stops."""


class SignedCommit(NamedTuple):
    signer: str
    signature: str
    commit: bytes


class WireEvent(BaseModel):
    name: str
    version: int
    data: dict[str, Any]
    key: str | None = None
    sealed: str | None = None


class WireCommit(BaseModel):
    format: int
    id: str
    follows: int | None = None
    events: list[WireEvent] = []
    object: str | None = None  # the hash under which the object store holds oversize `events`


WIRE_EVENTS = TypeAdapter(list[WireEvent])


def _storable(json: str) -> str:
    """The last guard: one NUL in the log would stop every replay, since PostgreSQL cannot hold it."""
    if "\\u0000" not in json:
        return json
    return re.sub(r"\\(u0000|.)", lambda escape: "\ufffd" if escape[1] == "u0000" else escape[0], json)


def _json(record: BaseModel, exclude: set[str] | None = None) -> str:
    return _storable(
        record.__pydantic_serializer__.to_json(record, exclude=exclude, exclude_defaults=True).decode()
    )


def encode_event(event: Event, cortex: str, key: tuple[str, bytes] | None) -> bytes:
    data = _json(event, {"content"})
    wire = f'{{"name":"{event.name}","version":{event.version},"data":{data}'
    if key:
        nonce = os.urandom(_NONCE_BYTES)
        plain = _json(event.content).encode()
        sealed = nonce + AESGCM(key[1]).encrypt(nonce, plain, f"{cortex} {event.name}".encode())
        wire += f',"key":"{key[0]}","sealed":"{base64.b64encode(sealed).decode()}"'
    return f"{wire}}}".encode()


def decode_event(wire: WireEvent, cortex: str, key: bytes | None) -> Event:
    kind = EVENT_TYPES.get(wire.name)
    if kind is None or wire.version > kind.version:
        raise Unreadable(f"event {wire.name} version {wire.version} is newer than this code; upgrade it")
    content = None
    try:
        if key and wire.sealed:
            sealed = base64.b64decode(wire.sealed)
            context = f"{cortex} {wire.name}".encode()
            content = from_json(AESGCM(key).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], context))
        data = wire.data if wire.version == kind.version else kind.upcast(wire.version, wire.data)
        event: Event = kind.__pydantic_validator__.validate_python({**data, "content": content})
        return event
    except InvalidTag:
        raise Unreadable(f"key {wire.key} does not open its {wire.name} event") from None
    except ValidationError as error:
        raise Unreadable(f"a {wire.name} event is malformed: {describe(error.errors())}") from None


def event_list(events: Sequence[bytes]) -> bytes:
    return b"[" + b",".join(events) + b"]"


def framed(signer: Signer, subject: str, commit_id: str, follows: int | None, events: bytes | str) -> bytes:
    """`events` is their JSON list, or the hash of the object that holds it."""
    head = to_json({"format": FORMAT, "id": commit_id, "follows": follows})[:-1]
    body = b',"events":' + events if isinstance(events, bytes) else b',"object":' + to_json(events)
    return _signed(signer, subject, head + body + b"}")


def framed_copy(signer: Signer, original: Stored) -> bytes:
    """Another installation's message, byte for byte, with the position and time that it had there."""
    head = (
        f'{{"format":2,"position":{original.position},"time":"{original.time:%Y-%m-%dT%H:%M:%S.%f}Z","moved":'
    )
    return _signed(signer, original.subject, head.encode() + original.data + b"}")


def copied(commit: bytes, subject: str) -> Stored | None:
    """What `framed_copy` was given, if it made this commit."""
    if not (match := _COPY.match(commit)):
        return None
    return Stored(int(match[1]), subject, datetime.fromisoformat(match[2].decode()), commit[match.end() : -1])


def _signed(signer: Signer, subject: str, commit: bytes) -> bytes:
    frame = f'{{"signer":"{signer.public}","signature":"{signer.sign(subject, commit)}","commit":'
    return frame.encode() + commit + b"}"


def unframed(data: bytes) -> SignedCommit:
    match = _FRAME.match(data)
    if not match or not data.endswith(b"}"):
        raise NoCommit("it is not a signed commit")
    return SignedCommit(match[1].decode(), match[2].decode(), data[match.end() : -1])


def parse_commit(commit: bytes) -> WireCommit:
    stated = re.match(rb'\{"format":(\d+)', commit)
    if stated and int(stated[1]) > FORMAT:
        raise Unreadable(f"the commit is in format {int(stated[1])} and this code reads {FORMAT}; upgrade it")
    try:
        return WireCommit.model_validate_json(commit)
    except ValidationError as error:
        raise Unreadable(f"the commit is malformed: {describe(error.errors())}") from None
