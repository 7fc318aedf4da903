"""Measures the claims that ticks make from prose, through a fresh stack and the public client.

python bench/extraction.py --part held-out
python bench/extraction.py --timeqa timeqa-sample.json --limit 5

The model is the one that AURA_MODEL, AURA_MODEL_URL and AURA_MODEL_KEY name, or else the embedded one.
The agency texts are invented and model-labelled. TimeQA was labelled by its crowd workers.
"""

import argparse
import statistics
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from extraction_agency import AGENCY, LANGUAGES, PARTS, Fact, Marked, one_entity, texts_of
from extraction_ticks import Read, read
from extraction_timeqa import pages
from stacks import fresh_cortex

from aura import Cortex


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--part", choices=PARTS, action="append", help="default: both, or none with --timeqa")
    parser.add_argument("--timeqa", type=Path, help="the path to timeqa-sample.json")
    parser.add_argument("--limit", type=int, help="read only the first so many pages of TimeQA")
    parser.add_argument("--errors", action="store_true", help="show what was read wrongly")
    options = parser.parse_args()
    with fresh_cortex(model=None):
        for part in options.part or (() if options.timeqa else PARTS):
            agency(part, options.errors)
        if options.timeqa:
            timeqa(options.timeqa, options.limit, options.errors)


def agency(part: str, errors: bool) -> None:
    results: dict[str, list[tuple[Marked, Read]]] = {language: [] for language in LANGUAGES}
    for language in LANGUAGES:
        for number, text in enumerate(texts_of(part, language)):
            # A cortex for each text, so that no text helps or hinders another.
            with Cortex(f"{part}-{language}-{number}") as cortex:
                cortex.configure(identity=AGENCY["identity"])
                for name, declared in AGENCY["predicates"].items():
                    cortex.declare_predicate(name, "one", **declared)
                signal = {key: text[key] for key in ("text", "origin", "speaker") if key in text}
                got = read(cortex, occurred_at=f"{text['written']}T10:00:00Z", **signal)
            marked = Marked([*map(Fact.labelled, text["claims"])], [*map(Fact.claimed, got.claims)])
            results[language].append((marked, got))
            if errors and not marked.exact():
                print(text["text"], *_lines("label", marked.labels), *_lines("claim", marked.facts), sep="\n")
                print(*(f"  refused: {each['reason']}\n" for each in got.refusals), end="", flush=True)
    for language, rows in {**results, "all": [row for each in results.values() for row in each]}.items():
        marks = [marked for marked, _ in rows]
        right, claims = sum(each.right() for each in marks), sum(len(each.facts) for each in marks)
        print(
            f"{part}, {language}: exactly right {_share(sum(each.exact() for each in marks), len(marks))}",
            f"with names letter for letter {_share(sum(m.exact(one_entity) for m in marks), len(marks))}",
            f"precision {_share(right, claims)}",
            f"recall {_share(right, sum(len(each.labels) for each in marks))}",
            f"unsupported {sum(each.unsupported() for each in marks)}",
            _costs([got for _, got in rows]),
            sep="; ",
            flush=True,
        )


def timeqa(path: Path, limit: int | None, errors: bool) -> None:
    chosen, reads = list(islice(pages(path), limit)), list[Read]()
    named = dated = claimed = answering = 0
    for number, page in enumerate(chosen):
        with Cortex(f"timeqa-{number}") as cortex:
            cortex.configure()
            cortex.declare_predicate(page.predicate, "many", type=page.type)
            got = [read(cortex, origin="wikipedia", thread=page.title, text=each) for each in page.paragraphs]
        reads += got
        claims = [claim for each in got for claim in each.claims if claim.predicate == page.predicate]
        named += sum(any(map(answer.named_by, claims)) for answer in page.answers)
        dated += sum(any(map(answer.dated_by, claims)) for answer in page.answers)
        answering += sum(any(answer.named_by(claim) for answer in page.answers) for claim in claims)
        claimed += len(claims)
        if errors:
            facts = [*map(Fact.claimed, claims)]
            print(page.title, *_lines("answer", page.answers), *_lines("claim", facts), sep="\n", flush=True)
    asked = sum(len(page.answers) for page in chosen)
    print(
        f"TimeQA, {len(chosen)} pages, {len(reads)} paragraphs: answers claimed {_share(named, asked)}",
        f"with the right first year {_share(dated, asked)}",
        f"claims whose value is an answer {_share(answering, claimed)}",
        _costs(reads),
        sep="; ",
    )


def _costs(reads: Sequence[Read]) -> str:
    seconds = [each for got in reads for each in got.seconds] or [0]
    return (
        f"refused {sum(len(got.refusals) for got in reads)}; parked {sum(got.parked for got in reads)}; "
        f"seconds a tick: median {statistics.median(seconds):.1f}, longest {max(seconds):.1f}"
    )


def _share(part: int, whole: int) -> str:
    return f"{part}/{whole}" + (f" ({part / whole:.0%})" if whole else "")


def _lines(kind: str, rows: Sequence[Sequence[object]]) -> list[str]:
    return [f"  {kind}: {' | '.join(str(field or '-') for field in row)}" for row in rows]


if __name__ == "__main__":
    main()
