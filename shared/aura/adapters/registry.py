"""Finds an adapter by name: a built-in one, or one that a package offers under `aura.adapters`."""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from aura.adapters.base import Adapter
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


def require_supported(adapter: str, arguments: Iterable[str]) -> None:
    """An operation's schema may allow more than its adapter can do, and an approval covers all of it."""
    if adapter in _WITH_FIXED_ARGUMENTS:
        known = adapter_named(adapter).arguments["properties"]
        if extra := sorted(each[:40] for each in arguments if each not in known):
            raise Invalid(
                f"arguments: the {adapter} adapter would leave out {', '.join(extra[:10])}; "
                f"it takes only {', '.join(known)}"
            )
