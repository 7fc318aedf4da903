"""Recall and speed of search, beside the peers', on the same texts and embedder in one run.

python bench/recall.py --locomo locomo.json --xquad xquad.ru.json --peers ~/peer-venvs
"""

import argparse
import asyncio
import math
import re
import statistics
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import peers
import Stemmer
from recall_sets import Corpus, chains, locomo, recall, xquad
from stacks import fresh_stack, superuser_url

from aura import Cortex
from aura.domain.ranking import CHANNELS
from aura.settings import Settings
from aura_services.encoders.fetching import model_files
from aura_services.encoders.supply import LOCAL_EMBEDDER, LOCAL_RERANKER, load_embedder

SENT_AT_ONCE = 200


class Run(NamedTuple):
    recall: float
    p50_ms: float
    stored_per_second: float = math.nan


def store(corpora: list[Corpus]) -> float:
    """Texts a second, from the first send until the last is in the log and has its vector."""
    cortexes = [Cortex(each.name) for each in corpora]
    for cortex in cortexes:
        cortex.configure()
    began = time.perf_counter()
    for cortex, corpus in zip(cortexes, corpora, strict=True):
        for start in range(0, len(corpus.texts), SENT_AT_ONCE):
            cortex.send_many([{**each, "interpret": False} for each in corpus.texts[start:][:SENT_AT_ONCE]])
    for cortex in cortexes:
        with cortex:
            while cortex.search("?", without=CHANNELS).unembedded:
                time.sleep(0.1)
    return sum(len(each.texts) for each in corpora) / (time.perf_counter() - began)


def ask(corpora: list[Corpus], k: int, without: Sequence[str] = ()) -> Run:
    found, seconds = [], []
    for corpus in corpora:
        found.append([])
        with Cortex(corpus.name) as cortex:
            for question in corpus.questions:
                began = time.perf_counter()
                hits = cortex.search(question, k=k, without=without)
                seconds.append(time.perf_counter() - began)
                assert not hits.notices and not hits.unembedded, hits
                found[-1].append([hit.signal for hit in hits.items])
    return Run(recall(corpora, found), statistics.median(seconds) * 1000)


def warm_up() -> None:
    """Loads the models, which no system's time includes."""
    store([Corpus("warm", [{"text": "A warm day."}, {"text": "A warm night."}], [], [])])
    with Cortex("warm") as cortex:
        cortex.search("warm")


def embedder_alone(corpora: list[Corpus]) -> float:
    """Texts a second, on all cores."""
    embedder = load_embedder(Settings())
    texts = [f"{each['speaker']}: {each['text']}" for corpus in corpora for each in corpus.texts]

    async def embed() -> float:
        began = time.perf_counter()
        await asyncio.gather(*(embedder.of_texts(texts[n : n + 16]) for n in range(0, len(texts), 16)))
        return len(texts) / (time.perf_counter() - began)

    return asyncio.run(embed())


def stemmed_bm25(corpus: Corpus, k1: float = 1.5, b: float = 0.75) -> float:
    """Recall@1 of the textbook method, which shares no code with the product."""
    stemmer = Stemmer.Stemmer("russian")

    def stems(text: str) -> list[str]:
        return stemmer.stemWords(re.findall(r"\w+", text.lower().replace("ё", "е")))

    counts = {each["id"]: Counter(stems(each["text"])) for each in corpus.texts}
    holding = Counter(stem for each in counts.values() for stem in each)
    usual = statistics.mean(each.total() for each in counts.values())

    def best(question: list[str]) -> str:
        def score(id: str) -> float:
            often, damping = counts[id], k1 * (1 - b + b * counts[id].total() / usual)
            return sum(
                math.log((len(counts) + 1) / (holding[stem] + 0.5)) * often[stem] / (often[stem] + damping)
                for stem in question
            )

        return max(counts, key=score)

    return recall([corpus], [[[best(stems(question))] for question in corpus.questions]])


def peer(name: str, corpora: list[Corpus], postgres_url: str, venvs: Path) -> Run:
    folders = (model_files(each).folder for each in (LOCAL_EMBEDDER, LOCAL_RERANKER))
    job = [{"name": each.name, "texts": each.texts, "questions": each.questions} for each in corpora]
    done = peers.run(name, job, *folders, postgres_url, venvs)
    rate = sum(len(each.texts) for each in corpora) / done["store_seconds"]
    return Run(recall(corpora, done["found"]), statistics.median(done["search_seconds"]) * 1000, rate)


def shown(name: str, run: Run) -> Run:
    stored = "" if math.isnan(run.stored_per_second) else f", {run.stored_per_second:.0f} texts/s"
    print(f"{name}: recall@10 {run.recall:.3f}, p50 {run.p50_ms:.1f} ms{stored}", flush=True)
    return run


def ablation(sets: dict[str, tuple[list[Corpus], int]]) -> None:
    print(f"\n| Channels | {' | '.join(f'{name} @{k}' for name, (_, k) in sets.items())} |")
    rows = {"all": (), **{f"without {each}": (each,) for each in CHANNELS}}
    rows |= {f"{only} alone": [each for each in CHANNELS if each != only] for only in ("words", "vector")}
    for title, without in rows.items():
        figures = (f"{ask(corpora, k, without).recall:.3f}" for corpora, k in sets.values())
        print(f"| {title} | {' | '.join(figures)} |", flush=True)


def main(options: argparse.Namespace) -> None:
    talks, russian = locomo(options.locomo), xquad(options.xquad)
    sample = [each.every(options.sample) for each in talks]
    print(f"LoCoMo has {sum(len(each.questions) for each in talks)} questions", end=", ")
    print(f"the sample {sum(len(each.questions) for each in sample)}; XQuAD {len(russian[0].questions)}.")
    alone, others = embedder_alone(talks), []
    with fresh_stack(model="none") as stack:
        warm_up()
        rate = store(talks)
        ours = shown("AURA", ask(talks, 10)._replace(stored_per_second=rate))
        print(f"The embedder alone: {alone:.0f} texts/s; storing reaches {rate / alone:.0%} of it.")
        store(russian)
        print(f"Russian recall@1: {ask(russian, 1).recall:.3f}; stemmed BM25 {stemmed_bm25(*russian):.3f}")
        for name in peers.NAMES if options.peers else ():
            asked = sample if name.endswith("reranked") else talks
            others.append(shown(name, peer(name, asked, superuser_url(stack), options.peers)))
        if options.ablation:
            store(chains())
            ablation({"LoCoMo": (talks, 10), "XQuAD": (russian, 1), "chains": (chains(), 10)})
    with fresh_stack(model="none", reranker="local"):
        warm_up()
        store(talks)
        shown("AURA reranked", ask(talks, 10))
        reranked = shown("AURA reranked, on the sample", ask(sample, 10))
    if others:
        print(f"p50: {ours.p50_ms / min(each.p50_ms for each in others):.2f} of the fastest peer's")
        print(
            f"Storing: {rate / max(each.stored_per_second for each in others):.1f} times the fastest peer's"
        )
        print(f"Reranked p50: {reranked.p50_ms / others[-1].p50_ms:.2f} of Hindsight's")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", type=Path, required=True)
    parser.add_argument("--xquad", type=Path, required=True)
    parser.add_argument("--peers", type=Path, help="Run the peers, and keep their environments here.")
    parser.add_argument("--sample", type=int, default=20, help="Reranked Hindsight gets every Nth question.")
    parser.add_argument("--ablation", action="store_true")
    main(parser.parse_args())
