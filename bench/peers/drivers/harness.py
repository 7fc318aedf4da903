"""What the drivers share: the job on standard input, the clock, and the result in the file named."""

import asyncio
import json
import sys
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Protocol


@dataclass(frozen=True)
class Text:
    id: str
    text: str
    speaker: str | None
    thread: str | None
    occurred_at: datetime | None

    @property
    def spoken(self) -> str:
        return f"{self.speaker}: {self.text}" if self.speaker else self.text

    @property
    def dated(self) -> str:
        """For a peer whose search does not read its own date field."""
        when = self.occurred_at
        return f"{self.spoken} ({when.day} {when:%B %Y})" if when else self.spoken


@dataclass(frozen=True)
class Corpus:
    texts: list[Text]
    questions: list[str]


@dataclass(frozen=True)
class Job:
    corpora: list[Corpus]
    embedder: Path
    reranker: Path | None
    postgres_url: str
    k: int


class Peer(Protocol):
    async def open(self, group: str) -> None:
        """Make an empty place for one corpus, which `store` and `search` then use. Not timed."""

    async def store(self, texts: list[Text]) -> None:
        """Return when all can be found."""

    async def search(self, question: str, k: int) -> list[str]:
        """Text ids, best first."""


# Peers load much on first use: language models, date parsers, connections.
_WARM_UP = Corpus(
    [
        Text("a", "I moved to Lisbon last spring.", "Ann", "chat", datetime(2020, 5, 1, tzinfo=UTC)),
        Text("b", "Мы купили старый велосипед.", "Bob", "chat", datetime(2020, 5, 1, tzinfo=UTC)),
    ],
    ["Where did Ann move in May 2020?", "Что мы купили в 2020 году?"],
)


def drive(start: Callable[[Job], AbstractAsyncContextManager[Peer]]) -> None:
    result = asyncio.run(_measure(start, _job(json.load(sys.stdin))))
    Path(sys.argv[1]).write_text(json.dumps(result))


async def _measure(start: Callable[[Job], AbstractAsyncContextManager[Peer]], job: Job) -> dict[str, Any]:
    store_seconds, found, search_seconds = 0.0, [], []
    async with start(job) as peer:
        await peer.open("warm_up")
        await peer.store(_WARM_UP.texts)
        await _untimed(peer)
        for question in _WARM_UP.questions:
            # Peers swallow errors, and a broken set-up must not pass for poor recall.
            if not await peer.search(question, job.k):
                raise RuntimeError(f"The peer found nothing for the warm-up question {question!r}.")
        for number, corpus in enumerate(job.corpora):
            await peer.open(f"corpus_{number}")
            began = time.perf_counter()
            await peer.store(corpus.texts)
            store_seconds += time.perf_counter() - began
            await _untimed(peer)
            found.append([])
            for question in corpus.questions:
                began = time.perf_counter()
                found[-1].append(await peer.search(question, job.k))
                search_seconds.append(time.perf_counter() - began)
    return {"store_seconds": store_seconds, "found": found, "search_seconds": search_seconds}


async def _untimed(peer: Peer) -> None:
    """What only the benchmark needs of a peer."""
    if learn_ids := getattr(peer, "learn_ids", None):
        await learn_ids()


def _job(given: dict[str, Any]) -> Job:
    corpora = [Corpus([*map(_text, each["texts"])], each["questions"]) for each in given["corpora"]]
    reranker = Path(given["reranker"]) if given["reranker"] else None
    return Job(corpora, Path(given["embedder"]), reranker, given["postgres_url"], given["k"])


def _text(given: dict[str, Any]) -> Text:
    when = datetime.fromisoformat(given["occurred_at"]) if given.get("occurred_at") else None
    if when and when.tzinfo is None:
        when = when.replace(tzinfo=UTC)
    return Text(given["id"], given["text"], given.get("speaker"), given.get("thread"), when)
