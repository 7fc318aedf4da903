"""Options that many commands share, and how they print."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from aura.errors import Invalid

if TYPE_CHECKING:
    from zoneinfo import ZoneInfo

    from rich.console import Console

    from aura import Cortex
    from aura.api import Answer, Written
    from aura.client.calls import Times

A = TypeVar("A", bound="Answer")

CortexName = Annotated[str, typer.Option("--cortex", "-c", envvar="AURA_CORTEX", help="The cortex to use.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
ValidAt = Annotated[
    str | None, typer.Option(help="The date or time in the world to ask about. Default: now.")
]
KnownAt = Annotated[str | None, typer.Option(help="Answer as known at this time or position. Default: now.")]
Reason = Annotated[str, typer.Option(help="Why. It is kept with the decision.")]
ExpiresIn = Annotated[
    str | None,
    typer.Option(
        "--expires-in", "--expires", help="How long it works, such as 90d or 12h. Default: for ever."
    ),
]

_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@cache
def console() -> "Console":
    from rich.console import Console

    return Console(markup=False, highlight=False, emoji=False)


def safe(text: object) -> str:
    """Users' text must not drive the terminal."""
    return _CONTROLS.sub("\ufffd", str(text))


def say(text: object = "", style: str | None = None) -> None:
    console().print(safe(text), style=style, soft_wrap=True)


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2))


def tell(as_json: bool, sentence: str, **fields: object) -> None:
    print_json(fields) if as_json else say(sentence)


def json_argument(text: str, name: str) -> Any:
    from aura.domain.inputs import read_json

    try:
        return read_json(text)
    except Invalid as error:
        raise Invalid(f"{name}: {error.detail}") from None


def lifetime_seconds(text: str | None) -> int | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r"([0-9]{1,9})([smhd])", text)):
        raise Invalid("--expires-in: give a whole number and s, m, h or d, such as 90d")
    return int(found[1]) * _UNIT_SECONDS[found[2]]


def times(valid_at: str | None = None, known_at: str | None = None) -> "Times":
    """Each command is a new process, so it reads the last one's writes by waiting for the head."""
    return {"valid_at": valid_at, "known_at": known_at, "after": "head"}


class Session:
    """A command's cortex, and the form that it answers in."""

    def __init__(self, cortex: "Cortex", as_json: bool) -> None:
        self.cortex = cortex
        self.as_json = as_json

    def zone(self) -> "ZoneInfo":
        from zoneinfo import ZoneInfo

        return ZoneInfo(self.cortex.describe().settings["timezone"])

    def show(self, answer: A, readable: Callable[[A, "ZoneInfo"], object]) -> None:
        if self.as_json:
            print_json(answer.model_dump(mode="json"))
        else:
            readable(answer, self.zone())

    def show_all(self, answers: Iterable[A], readable: Callable[[A, "ZoneInfo"], object]) -> None:
        items = list(answers)
        if self.as_json:
            print_json({"items": [each.model_dump(mode="json") for each in items], "next": None})
        elif not items:
            say("None.")
        else:
            zone = self.zone()
            for each in items:
                readable(each, zone)

    def done(self, what: str, written: "Written") -> None:
        if self.as_json:
            print_json(written.model_dump(mode="json"))
        else:
            say(f"{what} {written.id or ''}".strip() + f" (position {written.position})")


@contextmanager
def session(name: str, as_json: bool) -> Iterator[Session]:
    from aura import Cortex

    with Cortex(name) as cortex:
        yield Session(cortex, as_json)
