"""A request described apart from its sending, so that it serves the sync and the async client."""

from collections.abc import AsyncIterator, Callable, Collection, Coroutine, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import wraps
from inspect import signature
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, Self, TypedDict, TypeVar, overload
from urllib.parse import quote

import httpx

from aura.api import Answer, Written

USUAL_SECONDS = 150  # the gateway itself gives up on a position after 120
THINKING_SECONDS = 600

A = TypeVar("A", bound=Answer)
T = TypeVar("T")
P = ParamSpec("P")


class Times(TypedDict, total=False):
    valid_at: str | date | None
    known_at: str | date | int | None
    after: str | int | None


def part(name: str) -> str:
    # Dots too: an id of '..' must not be taken for a step up the path.
    return quote(name, safe="", errors="replace").replace(".", "%2E")


def given(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not None}


@dataclass(frozen=True)
class Call(Generic[T]):
    method: str
    path: str
    read: Callable[[httpx.Response], T]
    body: object = None
    query: Mapping[str, Any] = field(default_factory=dict)
    seconds: float = USUAL_SECONDS


Listing = Call[tuple[list[T], str | None]]


def _from(first: Listing[T], cursor: str | None) -> Listing[T] | None:
    return replace(first, query={**first.query, "cursor": cursor}) if cursor else None


def one(kind: type[A]) -> Callable[[httpx.Response], A]:
    return lambda response: kind.model_validate_json(response.content)


def items(kind: type[A]) -> Callable[[httpx.Response], list[A]]:
    return lambda response: [kind.model_validate(each) for each in response.json()["items"]]


class Calls:
    """What the areas are built from. `position` is that of the last write, and reads wait for it."""

    name: str
    position: int

    @property
    def _path(self) -> str:
        return f"/v1/cortexes/{part(self.name)}"

    def _noted(self, kind: type[A], reply: Any) -> A:
        self.position = max(self.position, reply["position"])
        return kind.model_validate(reply)

    def _write(self, kind: type[A], method: str, path: str, body: object) -> Call[A]:
        return Call(method, self._path + path, lambda response: self._noted(kind, response.json()), body)

    def _put(self, path: str, **body: object) -> Call[Written]:
        return self._write(Written, "PUT", path, given(**body))

    def _post(self, path: str, **body: object) -> Call[Written]:
        return self._write(Written, "POST", path, body)

    def _get(self, read: Callable[[httpx.Response], T], path: str, /, **query: Any) -> Call[T]:
        return Call("GET", self._path + path, read, query={"after": self.position, **given(**query)})

    def _read(self, kind: type[A], path: str, /, **query: Any) -> Call[A]:
        return self._get(one(kind), path, **query)

    def _list(self, kind: type[A], path: str, /, **query: Any) -> Listing[A]:
        def page(response: httpx.Response) -> tuple[list[A], str | None]:
            found = response.json()
            return [kind.model_validate(each) for each in found["items"]], found["next"]

        return self._get(page, path, **query)


def refuse_unknown(method: str, keywords: Iterable[str], known: Collection[str]) -> None:
    if unknown := sorted(set(keywords).difference(known)):
        raise TypeError(f"{method}() has no argument {unknown[0]!r}; it takes {', '.join(known)}")


def _strict(describe: Callable[..., T]) -> Callable[..., T]:
    """The gateway passes over a parameter that it does not know, so a slip would give another answer."""
    _, *names = signature(describe).parameters
    if "times" not in names:
        return describe
    known = [*names[:-1], *Times.__annotations__]

    @wraps(describe)
    def checked(*arguments: Any, **options: Any) -> T:
        refuse_unknown(describe.__name__, options, known)
        return describe(*arguments, **options)

    return checked


class Blocking(Protocol):
    def _send(self, call: Call[T]) -> T: ...


class Awaiting(Protocol):
    async def _await(self, call: Call[T]) -> T: ...


class request(Generic[P, T]):
    """On `Cortex` the method returns its answer, and on `AsyncCortex` a coroutine."""

    def __init__(self, describe: Callable[Concatenate[Any, P], Call[T]]) -> None:
        self._describe, self.__doc__ = _strict(describe), describe.__doc__

    @overload
    def __get__(self, client: Blocking, owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, client: Awaiting, owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    @overload
    def __get__(self, client: None, owner: type) -> Self: ...
    def __get__(self, client: Any, owner: type) -> Any:
        if client is None:
            return self._describe
        describe = self._describe.__get__(client)

        def blocking(*arguments: Any, **options: Any) -> Any:
            return client._send(describe(*arguments, **options))

        async def awaiting(*arguments: Any, **options: Any) -> Any:
            return await client._await(describe(*arguments, **options))

        return wraps(describe)(blocking if hasattr(client, "_send") else awaiting)


class listing(Generic[P, T]):
    """The method gives an iterator, sync or async, that fetches page after page."""

    def __init__(self, describe: Callable[Concatenate[Any, P], Listing[T]]) -> None:
        self._describe, self.__doc__ = _strict(describe), describe.__doc__

    @overload
    def __get__(self, client: Blocking, owner: type) -> Callable[P, Iterator[T]]: ...
    @overload
    def __get__(self, client: Awaiting, owner: type) -> Callable[P, AsyncIterator[T]]: ...
    @overload
    def __get__(self, client: None, owner: type) -> Self: ...
    def __get__(self, client: Any, owner: type) -> Any:
        if client is None:
            return self._describe
        describe = self._describe.__get__(client)

        def blocking(*arguments: Any, **options: Any) -> Iterator[T]:
            call = describe(*arguments, **options)
            while call:
                found, cursor = client._send(call)
                yield from found
                call = _from(call, cursor)

        async def awaiting(*arguments: Any, **options: Any) -> AsyncIterator[T]:
            call = describe(*arguments, **options)
            while call:
                found, cursor = await client._await(call)
                for each in found:
                    yield each
                call = _from(call, cursor)

        return wraps(describe)(blocking if hasattr(client, "_send") else awaiting)
