"""Search as a cortex grows, and the vector index against an exact scan.

python bench/recall_scale.py --locomo locomo.json
"""

import argparse
import asyncio
import random
import statistics
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import psycopg
from recall import store
from recall_sets import Corpus, locomo
from stacks import fresh_stack, superuser_url

from aura import Cortex
from aura.commands.standpoint import standpoint
from aura.core import Core
from aura.search.passage_arrays import corpus_of
from aura.search.vectors import NEAREST, nearest
from aura.settings import Secrets, Settings
from aura.store import vectors
from aura_services.admin.installation import secrets_file
from aura_services.embedded.stack import Stack
from aura_services.encoders.supply import load_embedder

START, DAYS = datetime(2020, 1, 1, tzinfo=UTC), 1000
SHARES = (1, 0.5, 0.1, 0.06, 0.01)


def recombined(talks: list[Corpus], size: int) -> Corpus:
    """Texts made of pieces of two turns, so that none is another's copy, in threads of twenty."""
    chance, turns = random.Random(size), [each for talk in talks for each in talk.texts]

    def piece() -> str:
        words = chance.choice(turns)["text"].split()
        return " ".join(words[chance.randrange(max(len(words) - 6, 1)) :][:6])

    texts = [
        {
            "id": str(n),
            "text": f"{piece()} {piece()}",
            "speaker": chance.choice(turns)["speaker"],
            "thread": str(n // 20),
            "occurred_at": (START + timedelta(DAYS * n / size)).isoformat(),
        }
        for n in range(size)
    ]
    return Corpus(f"size-{size}", texts, [], [])


def latencies(corpora: list[Corpus], questions: list[str]) -> list[float]:
    """Each question goes to each cortex in turn, so that all meet the same load on the machine."""
    seconds = {Cortex(each.name): [] for each in corpora}
    for question in questions:
        for cortex, taken in seconds.items():
            began = time.perf_counter()
            assert len(cortex.search(question).items) == 10
            taken.append(time.perf_counter() - began)
    return [statistics.median(each) * 1000 for each in seconds.values()]


async def index_recall(stack: Stack, cortex: str, questions: list[str]) -> None:
    embedder, urls = load_embedder(Settings()), stack.state.services
    secrets = Secrets.read(secrets_file(stack.home.secrets, "gateway"))
    async with Core.open(urls["nats_url"], urls["postgres_url"], secrets) as core:
        for share in SHARES:
            known = await standpoint(core, cortex, valid_at=(START + timedelta(DAYS * share)).isoformat())
            corpus, recalls = await corpus_of(known), []
            allowed = np.flatnonzero(corpus.allowed).tolist()
            for question in questions:
                vector = await embedder.of_query(question)
                found = await nearest(known, corpus, embedder, vector, corpus.allowed)
                exact = await vectors.nearest_of(core.db, corpus.shelf.space, vector, allowed, NEAREST)
                recalls.append(len(dict(found).keys() & dict(exact).keys()) / len(exact))
            print(f"valid_at leaves {len(allowed)}: recall@{NEAREST} {statistics.mean(recalls):.3f}")


def main(options: argparse.Namespace) -> None:
    talks = locomo(options.locomo)
    questions = [each for talk in talks for each in talk.questions]
    corpora = [recombined(talks, size) for size in (options.large // 10, options.large)]
    with fresh_stack(model="none") as stack:
        store(corpora)
        with psycopg.connect(superuser_url(stack), autocommit=True) as db:
            while db.execute("SELECT FROM aura.spaces WHERE NOT indexed").fetchall():
                time.sleep(1)
        small, large = latencies(corpora, questions[::2])
        print(f"p50 {small:.1f} ms at {options.large // 10}, {large:.1f} ms at {options.large}", end=": ")
        print(f"{large / small:.2f}x", flush=True)
        asyncio.run(index_recall(stack, corpora[-1].name, questions[::20]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", type=Path, required=True)
    parser.add_argument("--large", type=int, default=100_000)
    main(parser.parse_args())
