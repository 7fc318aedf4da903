"""What search asks of an embedder and a reranker, wherever they run."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Generic, Protocol, TypeVar

T = TypeVar("T")


class Embedder(Protocol):
    id: str  # changes whenever the vectors would
    dimensions: int
    multilingual: bool
    unrelated: float  # how alike it may find texts that have nothing in common

    def expecting(self, query: str) -> AbstractContextManager[None]:
        """Starts on a query that `of_query` is about to be asked."""

    async def of_query(self, query: str) -> str | None:
        """A unit vector as a JSON list, which is how pgvector reads one. None if the model refuses it."""

    async def of_texts(self, texts: Sequence[str]) -> list[str | None]: ...


class Reranker(Protocol):
    multilingual: bool

    async def logits(self, query: str, texts: Sequence[str]) -> list[float]: ...


class Supply(Generic[T]):
    """A model that is loaded when it is first wanted. This one stands for a model that is not set."""

    is_set = False
    loaded: T | None = None

    async def get(self) -> T | None:
        """None while it is not ready; `problem` then says why."""
        return None

    @property
    def problem(self) -> str | None:
        return None
