"""Measures how real documents are read, through a fresh stack and the public client.

python bench/contracts.py cuad cuad-sample.jsonl [--no-model | --langextract]
python bench/contracts.py procurement procurement-ru-sample.jsonl [--no-model]
python bench/contracts.py tokens cuad-sample.jsonl
python bench/contracts.py large-tokens cuad-sample.jsonl
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from contract_sets import CUAD_PREDICATES, Row, Score, is_right, rows_of
from endpoints import cached, first_choices, serving
from extraction_ticks import Read, read
from peers.environments import python_of
from stacks import fresh_stack
from tokenizers import Tokenizer

from aura import Cortex
from aura.vocabularies import read_vocabulary
from aura_services.embedded import hub
from aura_services.embedded.catalogue import SMOLLM3
from aura_services.embedded.models import ensure_model
from aura_services.embedded.ollama import ollama_child
from aura_services.embedded.ports import free_port
from aura_services.embedded.stack import LOCAL_MODEL_SETTINGS
from aura_services.embedded.supervisor import Supervisor

PEER_CONTRACTS = 10  # the shortest: it reads every word, at several minutes a contract


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=["cuad", "procurement", "tokens", "large-tokens"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=["tune", "test"], default="test")
    parser.add_argument("--no-model", action="store_true", help="take the first choice of every question")
    parser.add_argument("--langextract", action="store_true", help="run that peer on the embedded model")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir()) / "aura-bench")
    options = parser.parse_args()
    rows = sorted(rows_of(options.data, options.part), key=lambda row: len(row["text"]))
    if options.langextract:
        return langextract(rows[:PEER_CONTRACTS], options.cache)
    with ExitStack() as running:
        if options.no_model or options.measure == "large-tokens":
            name, answer = "first-choices", first_choices
        else:
            name, url = running.enter_context(embedded_model())
            answer = cached(f"{url}/v1", options.cache / "replies")
        settings = {} if options.measure == "large-tokens" else LOCAL_MODEL_SETTINGS
        url = running.enter_context(serving(answer))
        running.enter_context(fresh_stack(embedder="none", model=name, model_url=url, **settings))
        {"cuad": cuad, "procurement": procurement, "tokens": tokens, "large-tokens": large_tokens}[
            options.measure
        ](rows)


@contextmanager
def embedded_model() -> Iterator[tuple[str, str]]:
    """As `aura up` runs it, but apart from the stack, so that its replies can be cached."""
    port = free_port()
    with tempfile.TemporaryDirectory() as folder, Supervisor() as supervisor:
        supervisor.start(ollama_child(port, Path(folder) / "ollama.log"))
        supervisor.wait_ready("ollama", 60)
        model = ensure_model(port)
        print(f"Model: {model.repo}", flush=True)
        yield model.name, f"http://127.0.0.1:{port}"


def reading(name: str, text: str, predicates: dict[str, Any]) -> Read:
    """In a cortex of its own, so that no document helps or hinders another."""
    with Cortex(name) as cortex:
        cortex.configure()
        for predicate, declared in predicates.items():
            cortex.declare_predicate(predicate, **declared)
        return read(cortex, id="document", text=text)


def vocabulary() -> dict[str, Any]:
    return read_vocabulary("contracts")["predicates"]


def cuad(rows: list[Row]) -> None:
    scores, reads = [], []
    for number, row in enumerate(rows):
        reads.append(
            got := reading(
                f"cuad-{number}", row["text"], {each: vocabulary()[each] for each in CUAD_PREDICATES}
            )
        )
        scores.append(Score.of(row, ((each.predicate, str(each.value)) for each in got.claims)))
        print(f"{number}: {scores[-1]}", flush=True)
    print(f"CUAD, {len(rows)} contracts: {Score.total(scores)}; {costs(reads)}")
    print(
        f"The {PEER_CONTRACTS} shortest: {Score.total(scores[:PEER_CONTRACTS])}; "
        f"{costs(reads[:PEER_CONTRACTS])}"
    )


def procurement(rows: list[Row]) -> None:
    marks, reads = [], []
    for number, row in enumerate(rows):
        reads.append(got := reading(f"notice-{number}", row["text"], {row["asked"]: {"cardinality": "one"}}))
        marks.append(is_right(row, got.claims))
        print(f"{number}: {'right' if marks[-1] else 'wrong'}", flush=True)
    print(f"Procurement: {sum(marks)} of {len(rows)} right; {costs(reads)}")


def tokens(rows: list[Row]) -> None:
    """The contract of median length, with the whole vocabulary; then padded with others, and repeated."""
    median = rows[len(rows) // 2]["text"]
    longer = "\n\n".join([median, *(row["text"] for row in reversed(rows) if row["text"] != median)])
    texts = (median, longer[: 10 * len(median)], "\n\n".join([median] * 10))
    short, long, repeated = (reading(f"tokens-{n}", text, vocabulary()) for n, text in enumerate(texts))
    print(f"{len(median):,} characters: {costs([short])}\nTen times as long: {costs([long])}")
    print(
        f"Ratio: {long.tokens / short.tokens:.2f}; repeated ten times: {repeated.tokens / short.tokens:.2f}"
    )


def large_tokens(rows: list[Row]) -> None:
    """All that is sent, schemas included, against the document, both counted by one tokenizer."""
    with tempfile.TemporaryDirectory() as folder:
        path = hub.find(SMOLLM3.repo, "tokenizer.json").download(Path(folder, "tokenizer.json"))
        tokenizer = Tokenizer.from_str(path.read_text(encoding="utf-8")).compile()

    def count(text: str) -> int:
        return len(tokenizer.encode(text, padding=None, truncation=None).ids)

    sent, own = [], []
    for number, row in enumerate(rows):
        requests = reading(f"large-{number}", row["text"], vocabulary()).requests
        schemas = [
            json.dumps(each["response_format"], ensure_ascii=False, separators=(",", ":"))
            for each in requests
        ]
        sent.append(
            sum(map(count, [*schemas, *(turn["content"] for each in requests for turn in each["messages"])]))
        )
        own.append(count(row["text"]))
    ratios = [a / b for a, b in zip(sent, own, strict=True)]
    print(
        f"Input tokens, divided by the documents' own: {sum(sent) / sum(own):.2f} in all, "
        f"median {statistics.median(ratios):.2f}, worst {max(ratios):.2f}"
    )


def langextract(rows: list[Row], cache: Path) -> None:
    driver = Path(__file__).with_name("peers") / "drivers" / "langextract_driver.py"
    python = python_of("langextract", cache / "venvs")
    with embedded_model() as (name, url):
        job = json.dumps({"model": name, "url": url, "texts": [row["text"] for row in rows]})
        done = subprocess.run([python, driver], input=job, stdout=subprocess.PIPE, text=True, check=True)
    print(peer_figures(rows, [json.loads(line) for line in done.stdout.splitlines()]))


def peer_figures(rows: list[Row], results: list[Row]) -> str:
    score = Score.total(Score.of(row, each["facts"]) for row, each in zip(rows, results, strict=True))
    return f"LangExtract: {score}; median tokens {statistics.median(each['tokens'] for each in results):,.0f}"


def costs(reads: list[Read]) -> str:
    return (
        f"median tokens {statistics.median(each.tokens for each in reads):,.0f}, "
        f"median seconds {statistics.median(sum(each.seconds) for each in reads):.0f}, "
        f"refused {sum(len(each.refusals) for each in reads)}, parked {sum(each.parked for each in reads)}"
    )


if __name__ == "__main__":
    main()
