"""The caller's language, and the causes in a reply: each gets its code, and is put in that language."""

import re
from collections.abc import Awaitable, Callable, Iterator
from contextvars import ContextVar
from functools import cache, wraps
from typing import Any, TypeVar, get_args

from fastapi import Request

from aura import api
from aura.messages.translation import Language, translated

MAX_HEADER_CHARACTERS = 500
UNLISTED = "other"  # the code of a cause that the catalogue does not know

LANGUAGE = ContextVar[Language]("language", default="en")

_WANTED = re.compile(r"(en|ru)(?:-[\w-]*)?(?:;q=([01](?:\.\d{0,3})?))?")
_SERVICES = ("authorizer", "action-adapters")  # any other reason is a person's own words

# For each kind of reply: the field with a cause, and the field for its code.
_CAUSES: dict[type, tuple[tuple[str, str], ...]] = {
    api.Failure: (("cause", "code"),),
    api.Notice: (("text", "code"),),
    api.RefusedReading: (("reason", "code"),),
    api.Refused: (("reason", "code"),),
    api.Rejection: (("cause", "code"), ("detail", "code")),
    api.Signal: (("cause", "code"),),
    api.CortexStatus: (("paused", "paused_code"),),
    api.Mailbox: (("paused", "paused_code"),),
    api.SkippedLetter: (("cause", "code"),),
    api.Channel: (("failing", "failing_code"),),
    api.Trial: (("reason", "code"),),
}
_LISTS_OF_CAUSES: dict[type, str] = {
    api.Status: "troubles",
    api.Hits: "notices",
    api.PolicyWritten: "warnings",
}
_HOLDERS = (*_CAUSES, *_LISTS_OF_CAUSES, api.Remark, api.Node, api.Tick)


def language_of(request: Request) -> Language:
    asked = request.headers.get("accept-language", "")[:MAX_HEADER_CHARACTERS].lower().replace(" ", "")
    wanted = [(float(each[2] or 1), each[1]) for each in map(_WANTED.fullmatch, asked.split(",")) if each]
    weight, best = max(wanted, key=lambda each: each[0], default=(0, "en"))
    return "ru" if weight and best == "ru" else "en"


def _may_hold_a_cause(annotation: object) -> bool:
    if isinstance(annotation, type) and issubclass(annotation, api.Answer):
        return issubclass(annotation, _HOLDERS) or bool(_fields_to_visit(annotation))
    return isinstance(annotation, TypeVar) or any(map(_may_hold_a_cause, get_args(annotation)))


@cache
def _fields_to_visit(kind: type[api.Answer]) -> list[str]:
    """So that a long reply with no cause in it costs next to nothing."""
    return [name for name, field in kind.model_fields.items() if _may_hold_a_cause(field.annotation)]


def _parts(reply: object) -> Iterator[api.Answer]:
    if isinstance(reply, list | dict):
        for each in reply.values() if isinstance(reply, dict) else reply:
            yield from _parts(each)
    elif isinstance(reply, api.Answer):
        yield reply
        for name in _fields_to_visit(type(reply)):
            yield from _parts(getattr(reply, name))


def _reasons_in(part: api.Answer) -> list[dict[str, Any]]:
    """The refusals of a tick, and the steps of an action, which provenance holds as plain data."""
    if isinstance(part, api.Tick):
        return part.refusals or []
    details = part.details if isinstance(part, api.Node) else {}
    steps = [vars(part)] if isinstance(part, api.Remark) else details.get("steps", [])
    own = [each for each in steps if each["event"].startswith("action.") and each["by"] in _SERVICES]
    return [*own, *(details.get("refusals") or ())]


def put_in(language: Language, reply: object) -> None:
    """Changes the reply in place."""
    known = cache(lambda text: translated(text, language))  # a file's rows often fail alike

    def put(fields: dict[str, Any], field: str, code_field: str) -> None:
        if fields[field]:
            code, fields[field] = known(fields[field])
            fields[code_field] = code or UNLISTED

    for part in {id(each): each for each in _parts(reply)}.values():
        for field, code_field in _CAUSES.get(type(part), ()):
            put(vars(part), field, code_field)
        for each in _reasons_in(part):
            put(each, "reason", "code")
        if name := _LISTS_OF_CAUSES.get(type(part)):
            setattr(part, name, [known(each).text for each in getattr(part, name)])


def in_callers_language(endpoint: Callable[..., Awaitable[Any]]) -> Callable[..., Awaitable[Any]]:
    if getattr(endpoint, "translates", False):  # including a router may build its routes again
        return endpoint

    @wraps(endpoint)
    async def translating(**arguments: Any) -> Any:
        reply = await endpoint(**arguments)
        put_in(LANGUAGE.get(), reply)
        return reply

    vars(translating)["translates"] = True
    return translating
