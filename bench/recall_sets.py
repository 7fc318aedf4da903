"""The sets that recall is measured on, in one shape."""

import json
import random
import statistics
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple


class Corpus(NamedTuple):
    name: str
    texts: list[dict[str, Any]]  # signals
    questions: list[str]
    evidence: list[set[str]]  # for each question, the ids of the texts that answer it

    def every(self, step: int) -> "Corpus":
        return self._replace(questions=self.questions[::step], evidence=self.evidence[::step])


def recall(corpora: list[Corpus], found: list[list[list[str]]]) -> float:
    return statistics.mean(
        len(wanted.intersection(ids)) / len(wanted)
        for corpus, answers in zip(corpora, found, strict=True)
        for wanted, ids in zip(corpus.evidence, answers, strict=True)
    )


def locomo(path: Path) -> list[Corpus]:
    """One conversation is a corpus, and one turn with its image's caption a text."""
    corpora = []
    for number, sample in enumerate(json.loads(path.read_bytes())):
        talk = sample["conversation"]
        texts = [
            {
                "id": turn["dia_id"],
                "text": f"{turn['text']} {turn.get('blip_caption', '')}".strip(),
                "speaker": turn["speaker"],
                "thread": session,
                "occurred_at": datetime.strptime(talk[f"{session}_date_time"], "%I:%M %p on %d %B, %Y")
                .replace(tzinfo=UTC)
                .isoformat(),
            }
            for session, turns in talk.items()
            if isinstance(turns, list)
            for turn in turns
        ]
        ids = {each["id"] for each in texts}
        asked = [
            each
            for each in sample["qa"]
            if each["category"] <= 4 and each.get("evidence") and ids.issuperset(each["evidence"])
        ]
        questions, evidence = [each["question"] for each in asked], [set(each["evidence"]) for each in asked]
        corpora.append(Corpus(f"locomo-{number}", texts, questions, evidence))
    return corpora


def xquad(path: Path) -> list[Corpus]:
    paragraphs = [each for article in json.loads(path.read_bytes())["data"] for each in article["paragraphs"]]
    asked = [(each["question"], {str(n)}) for n, text in enumerate(paragraphs) for each in text["qas"]]
    texts = [{"id": str(n), "text": each["context"]} for n, each in enumerate(paragraphs)]
    return [Corpus("xquad", texts, *map(list, zip(*asked, strict=True)))]


def chains(firms: int = 150) -> list[Corpus]:
    """Generated questions whose answer is two claims away. The public sets above have no claims."""
    chance = random.Random(6)
    syllables = [first + second for first in "bdgklmnprstvz" for second in "aeiou"]
    names = iter(
        chance.sample([(a + b + c).title() for a in syllables for b in syllables for c in "lnrx"], 5 * firms)
    )
    texts, questions, evidence = [], [], []

    def state(subject: str, predicate: str, value: str, sentence: str) -> str:
        claim = {"subject": subject, "predicate": predicate, "value": {"name": value}}
        texts.append({"id": str(len(texts)), "text": sentence.format(subject, value), "claims": [claim]})
        return texts[-1]["id"]

    for _ in range(firms):
        firm, director, town, supplier, bank = (next(names) for _ in range(5))
        questions += [f"Where does the director of {firm} live?", f"Which bank does {firm}'s supplier use?"]
        evidence += [
            {
                state(firm, "director", director, "{} is run by {}."),
                state(director, "lives_in", town, "{} has a house in {}."),
            },
            {
                state(firm, "supplier", supplier, "{} buys its steel from {}."),
                state(supplier, "bank", bank, "{} keeps its account at {}."),
            },
        ]
    chance.shuffle(texts)
    return [Corpus("chains", texts, questions, evidence)]
