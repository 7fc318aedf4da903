"""How much of the right evidence search finds, on public sets.

python bench/recall.py --locomo locomo.json --xquad xquad.ru.json
"""

import argparse
import json
import statistics
import time
from datetime import UTC, datetime
from pathlib import Path

from stacks import fresh_cortex

from aura import Cortex


def found(cortex: Cortex, question: str, k: int, seconds: list[float]) -> list[str | None]:
    began = time.perf_counter()
    hits = cortex.search(question, k=k, kind="passage").items
    seconds.append(time.perf_counter() - began)
    return [hit.signal for hit in hits]


def report(name: str, scores: list[float], seconds: list[float]) -> None:
    print(
        f"{name}: {statistics.mean(scores):.3f} over {len(scores)} questions, "
        f"p50 {statistics.median(seconds) * 1000:.0f} ms"
    )


def locomo(path: Path) -> None:
    """One conversation is a cortex, and one turn with its image's caption a signal."""
    scores, seconds = [], []
    for number, sample in enumerate(json.loads(path.read_bytes())):
        conversation, turns = sample["conversation"], set()
        with Cortex(f"locomo-{number}") as cortex:
            cortex.configure()
            for session, said in conversation.items():
                if isinstance(said, list):
                    when = datetime.strptime(
                        conversation[f"{session}_date_time"], "%I:%M %p on %d %B, %Y"
                    ).replace(tzinfo=UTC)
                    common = {"thread": session, "occurred_at": when, "interpret": False}
                    texts = [f"{turn['text']} {turn.get('blip_caption', '')}".strip() for turn in said]
                    cortex.send_many(
                        [
                            {"id": turn["dia_id"], "speaker": turn["speaker"], "text": text, **common}
                            for turn, text in zip(said, texts, strict=True)
                        ]
                    )
                    turns |= {turn["dia_id"] for turn in said}
            for asked in sample["qa"]:
                evidence = set(asked.get("evidence", ()))
                if asked["category"] <= 4 and evidence and evidence <= turns:
                    scores.append(
                        len(evidence.intersection(found(cortex, asked["question"], 10, seconds)))
                        / len(evidence)
                    )
    report("LoCoMo recall@10", scores, seconds)


def xquad(path: Path) -> None:
    paragraphs = [each for article in json.loads(path.read_bytes())["data"] for each in article["paragraphs"]]
    seconds: list[float] = []
    with Cortex("xquad") as cortex:
        cortex.configure()
        cortex.send_many(
            [{"id": str(n), "text": each["context"], "interpret": False} for n, each in enumerate(paragraphs)]
        )
        scores = [
            float(found(cortex, asked["question"], 1, seconds) == [str(n)])
            for n, each in enumerate(paragraphs)
            for asked in each["qas"]
        ]
    report("XQuAD recall@1", scores, seconds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", type=Path)
    parser.add_argument("--xquad", type=Path)
    options = parser.parse_args()
    with fresh_cortex():
        for run, path in ((locomo, options.locomo), (xquad, options.xquad)):
            if path:
                run(path)
