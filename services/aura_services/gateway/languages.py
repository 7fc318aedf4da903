"""The caller's language, and the causes in a reply: each gets its code, and is put in that language."""

import re
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from functools import cache, wraps
from typing import Any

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
# The lists in which causes may stand: as replies, as plain strings, or as a tick's refusals.
_LISTS = (
    "items",
    "failed",
    "notices",
    "cortexes",
    "troubles",
    "skipped",
    "steps",
    "rejected",
    "refusals",
    "nodes",
    "warnings",
)


def language_of(request: Request) -> Language:
    asked = request.headers.get("accept-language", "")[:MAX_HEADER_CHARACTERS].lower().replace(" ", "")
    wanted = [(float(each[2] or 1), each[1]) for each in map(_WANTED.fullmatch, asked.split(",")) if each]
    weight, best = max(wanted, key=lambda each: each[0], default=(0, "en"))
    return "ru" if weight and best == "ru" else "en"


@cache
def _lists_of(kind: type) -> tuple[str, ...]:
    return tuple(name for name in _LISTS if name in getattr(kind, "model_fields", ()))


def put_in(language: Language, reply: object) -> None:
    """Changes the reply in place."""
    known = cache(lambda text: translated(text, language))  # a file's rows often fail alike

    def in_step(step: dict[str, Any]) -> None:
        if step["event"].startswith("action.") and step["by"] in _SERVICES and step["reason"]:
            code, step["reason"] = known(step["reason"])
            step["code"] = code or UNLISTED

    def in_refusal(refusal: dict[str, Any]) -> None:
        code, refusal["reason"] = known(refusal["reason"])
        refusal["code"] = code or UNLISTED

    def visit(found: object) -> None:
        for field, code_field in _CAUSES.get(type(found), ()):
            if cause := getattr(found, field):
                code, text = known(cause)
                setattr(found, field, text)
                setattr(found, code_field, code or UNLISTED)
        if isinstance(found, api.Remark):
            in_step(vars(found))
        elif isinstance(found, api.Node):
            for step in found.details.get("steps") or ():
                in_step(step)
            for refusal in found.details.get("refusals") or ():
                in_refusal(refusal)
        for name in _lists_of(type(found)):
            if not isinstance(listed := getattr(found, name), list):
                continue
            for index, each in enumerate(listed):
                if name == "refusals":
                    in_refusal(each)
                elif not isinstance(each, str):
                    visit(each)
                elif name in ("notices", "troubles", "warnings") and not isinstance(found, api.Reply):
                    listed[index] = known(each).text

    for each in reply if isinstance(reply, list) else [reply]:
        visit(each)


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
