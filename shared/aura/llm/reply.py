"""Turns a model's reply into proposals: what it pointed at becomes quotes, values, dates and ids."""

from collections.abc import Callable
from typing import Any

from pydantic import TypeAdapter

from aura.commands.ticks import Declined
from aura.domain.inputs import Json, read_json, validated
from aura.domain.proposals import MAX_PROPOSALS
from aura.errors import Invalid
from aura.language.dates import Day
from aura.language.spans import find_dates
from aura.llm.calls import BadReply, Completion
from aura.llm.offer import Offer
from aura.llm.schemas import Said, words_of
from aura.llm.unwrapping import unwrapped
from aura.recall.blocks import Passage
from aura.recall.more import MOST_REQUESTS, Request

_JSON = TypeAdapter[Any](Json)


class Reading:
    def __init__(self, offer: Offer, completion: Completion) -> None:
        self._offer = offer
        self._view = offer.view
        self._made_from: dict[str, list[str]] = {}
        self._readers: dict[str, Callable[[Said], Said]] = {
            "notes": self._note,
            "close": self._close,
            "contradictions": self._contradiction,
            "actions": self._action,
        }
        self._reply = unwrapped(completion, ("claims", "more", *self._readers))

    def entries(self, part: str) -> list[Any]:
        entries = self._reply.get(part) or []
        if not isinstance(entries, list):
            raise BadReply(f"{part} in the model's reply is not a list")
        return entries

    def proposals(self) -> list[object]:
        proposals: list[object] = []
        labels = {
            (passage.name, each.start): label for label, (passage, each) in self._view.sentences.items()
        }
        for said, claim in self._offer.extraction.proposals(self.entries("claims")):
            if isinstance(claim, Invalid):
                proposals.append(Declined(said, claim.detail))
            else:
                self._made_from.setdefault(labels[claim["signal"], claim["start"]], []).append(
                    f"#{len(proposals)}"
                )
                proposals.append(claim)
        for part, read in self._readers.items():
            for said in self.entries(part):
                try:
                    if not isinstance(said, dict):
                        raise Invalid(f"each of {part} must be an object")
                    proposals.append(read(said))
                except Invalid as refusal:
                    proposals.append(Declined(said, refusal.detail))
        if len(proposals) > MAX_PROPOSALS:
            raise BadReply(f"the model made more than {MAX_PROPOSALS} proposals")
        return proposals

    def _ids(self, said: Said, field: str) -> list[str]:
        """A sentence stands for the claims that this reply has just made from it."""
        labels, ids = said.get(field), []
        for label in map(str, labels if isinstance(labels, list) else []):
            if label in self._view.sentences or label == "none":
                ids += self._made_from.get(label, [])
            else:
                ids.append(self._view.meant(label, field))
        return ids

    def requests(self) -> list[Request]:
        asked = (
            [each for each in self.entries("more") if isinstance(each, dict)] if self._offer.may_ask else []
        )
        about = [(str(each.get("kind")), words_of(each.get("about"))) for each in asked[:MOST_REQUESTS]]
        return [Request(kind, self._view.labels.get(words, words)) for kind, words in about]

    def _note(self, said: Said) -> Said:
        note = {field: value for field, value in said.items() if value is not None}
        note |= {
            field: self._ids(said, field) for field in ("premises", "replaces", "entities") if field in note
        }
        if "parent" in note:
            note["parent"] = self._view.meant(note["parent"], "parent")
        # A deadline may be given in the signal's own words, such as "on Friday".
        days = {words: day.text for passage in self._view.passages for words, day in self._days(passage)}
        return note | {
            field: days.get(str(note[field]), note[field]) for field in ("due", "at") if field in note
        }

    def _days(self, passage: Passage) -> list[tuple[str, Day]]:
        return [
            (span.text, day)
            for span, day in find_dates(passage.text, passage.occurred_at, self._offer.charter.zone)
        ]

    def _close(self, said: Said) -> Said:
        return {
            "kind": "close",
            "item": self._view.meant(said.get("item"), "item"),
            "outcome": said.get("outcome"),
            "reason": said.get("reason"),
            "premises": self._ids(said, "premises"),
        }

    def _contradiction(self, said: Said) -> Said:
        return {"kind": "contradiction", "claims": self._ids(said, "claims"), "reason": said.get("reason")}

    def _action(self, said: Said) -> Said:
        arguments = said.get("arguments")
        if isinstance(arguments, str):
            arguments = validated(_JSON, read_json(arguments))
        elif isinstance(arguments, dict):
            arguments = {name: value for name, value in arguments.items() if value is not None}
        return {
            "kind": "action",
            "operation": said.get("operation"),
            "arguments": arguments or {},
            "reason": said.get("reason"),
            "premises": self._ids(said, "premises"),
        }
