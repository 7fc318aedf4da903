"""Finds the JSON in what a model wrote."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pydantic import TypeAdapter

from aura.domain.inputs import Json, validated
from aura.language.text import shortened
from aura.llm.calls import BadReply, Completion
from aura.llm.schemas import Said

_REASONING = re.compile(r"\A.*</think(?:ing)?>", re.S)
_JSON = TypeAdapter[Any](Json)
_MOST_BRACES_TRIED = 200


def unwrapped(completion: Completion, keys: tuple[str, ...]) -> Said:
    """The reply's JSON object, without the fences, preamble or echoed schema around it."""
    return _object_in(completion, lambda value: _is_reply(value, keys))


def answer_in(completion: Completion) -> Said:
    """The last JSON object, whatever its keys."""
    return _object_in(completion, lambda _: True)


def _object_in(completion: Completion, wanted: Callable[[Said], bool]) -> Said:
    text, decoder = _REASONING.sub("", completion.text), json.JSONDecoder()
    found, read_to = None, 0
    for brace in list(re.finditer(r"\{", text))[:_MOST_BRACES_TRIED]:
        with suppress(ValueError, RecursionError):
            if brace.start() >= read_to:
                value, end = decoder.raw_decode(text, brace.start())
                if wanted(value):
                    found, read_to = validated(_JSON, value), end
    if found is None or (completion.cut_off and text[read_to:].strip("`\n ")):
        if completion.cut_off and not completion.text.strip():
            raise BadReply(
                "the model spent its whole reply on reasoning; lower AURA_REASONING_EFFORT, or raise "
                "AURA_MAX_REPLY_TOKENS"
            )
        what = "was cut off" if completion.cut_off else "is not the JSON that was asked for"
        raise BadReply(f"the model's reply {what}: {shortened(completion.text, 200)!r}")
    return dict(found)


def _is_reply(value: Said, keys: tuple[str, ...]) -> bool:
    parts = [value[key] for key in keys if value.get(key) is not None]
    # A part of a reply that was cut off can hold one of the keys too, but beside fields of its own.
    return bool(parts) and not any(isinstance(part, dict) for part in parts) and "reason" not in value
