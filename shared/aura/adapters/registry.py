"""Finds an adapter by name: a built-in one, or one that a package offers under `aura.adapters`."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from aura.adapters.base import Adapter
from aura.domain.actions.arguments import check_arguments
from aura.domain.actions.letters import OPT_IN_ARGUMENTS
from aura.domain.events.charter import Operation
from aura.errors import Invalid

GROUP = "aura.adapters"
_BUILT_IN = {
    "webhook": "webhook:Webhook",
    "email": "mail:Email",
    "nats": "worker:Worker",
    "mcp": "tool:Tool",
    "fetch": "fetch:Fetch",
}
# The others pass every argument on.
_WITH_FIXED_ARGUMENTS = ("email", "fetch")


@cache
def adapter_named(name: str) -> type[Adapter]:
    offered = {each.name: each for each in entry_points(group=GROUP)}
    offered |= {own: EntryPoint(own, f"aura.adapters.{place}", GROUP) for own, place in _BUILT_IN.items()}
    if name not in offered:
        raise Invalid(f"adapter: {name!r} is not installed; those that are: {', '.join(sorted(offered))}")
    try:
        kind = offered[name].load()
    except Exception as error:
        raise Invalid(f"adapter: {name!r} does not load: {error}") from error
    if not (isinstance(kind, type) and issubclass(kind, Adapter)):
        raise Invalid(f"adapter: {name!r} is not a subclass of aura.adapters.Adapter")
    return kind


def require_supported(operation: Operation, arguments: dict[str, Any]) -> None:
    """An operation's schema may allow more than its adapter can do, and an approval covers all of it."""
    if operation.adapter not in _WITH_FIXED_ARGUMENTS:
        return
    own = adapter_named(operation.adapter).arguments["properties"]
    named = operation.arguments_schema.get("properties", {})
    known = {name: each for name, each in own.items() if name in named or name not in OPT_IN_ARGUMENTS}
    if extra := sorted(each[:40] for each in arguments if each not in known):
        unnamed = ", ".join(each for each in own if each not in known)
        raise Invalid(
            f"arguments: the {operation.adapter} adapter would leave out {', '.join(extra[:10])}; "
            f"it takes only {', '.join(known)}"
            + (f", and {unnamed} once the operation's schema names them" if unnamed else "")
        )
    check_arguments(arguments, {"properties": known})
