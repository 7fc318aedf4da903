"""Prompts. All before the last message is the same every time, so a prefix cache serves it."""

import re
from functools import cache
from importlib.resources import files

from aura.llm.calls import Message


@cache
def _turns(name: str) -> tuple[Message, ...]:
    text = files("aura.llm").joinpath("prompts", f"{name}.txt").read_text(encoding="utf-8")
    _, *parts = re.split(r"^== (system|user|assistant)\n", text, flags=re.M)
    return tuple(
        {"role": role, "content": content.strip()}
        for role, content in zip(parts[::2], parts[1::2], strict=True)
    )


def messages(name: str, view: str) -> list[Message]:
    return [*_turns(name), {"role": "user", "content": view}]
