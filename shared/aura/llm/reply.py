"""Turns a model's reply into proposals: what it pointed at becomes quotes, values, dates and ids."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from aura.domain.inputs import Json, read_json, validated
from aura.domain.mind.proposals import MAX_PROPOSALS, Declined
from aura.errors import Invalid
from aura.language.spans import find_dates
from aura.llm.calls import BadReply, Completion
from aura.llm.offer import Offer
from aura.llm.schemas import Said, words_of
from aura.llm.unwrapping import unwrapped
from aura.view.lookups import MOST_REQUESTS, Lookup

_JSON = TypeAdapter[Any](Json)
_PARTS = ("claims", "notes", "close", "contradictions", "actions")
# All kinds of note share one shape, so a model has to fill in the fields of the others too.
_KIND_WITH = {
    "when": "intention",
    "debtor": "obligation",
    "creditor": "obligation",
    "probability": "prediction",
    "replaces": "note",
    "entities": "merge",
}


class ReplyEntry(NamedTuple):
    """One thing that a reply proposes."""

    part: str
    said: Any

    def field(self, name: str) -> str:
        return str(self.said.get(name)) if isinstance(self.said, dict) else ""

    def mends(self, refused: "ReplyEntry") -> bool:
        if self.part == refused.part == "claims":
            return any(self.field(name) == refused.field(name) for name in ("sentence", "predicate"))
        return self.part == refused.part and self.field("kind") == refused.field("kind")


class ModelReply:
    def __init__(self, offer: Offer, completion: Completion) -> None:
        self._offer = offer
        self._reply = unwrapped(completion, ("more", *_PARTS))

    def _listed(self, part: str) -> list[Any]:
        entries = self._reply.get(part) or []
        return entries if isinstance(entries, list) else [entries]

    def entries(self) -> list[ReplyEntry]:
        """The claims first."""
        entries: list[ReplyEntry] = []
        for entry in (ReplyEntry(part, said) for part in _PARTS for said in self._listed(part)):
            if len(entries) == MAX_PROPOSALS:
                raise BadReply(f"the model made more than {MAX_PROPOSALS} proposals")
            if entry not in entries:
                entries.append(entry)
        return entries

    def requests(self) -> list[Lookup]:
        asked = (
            [each for each in self._listed("more") if isinstance(each, dict)] if self._offer.may_ask else []
        )
        about = [(str(each.get("kind")), words_of(each.get("about"))) for each in asked[:MOST_REQUESTS]]
        return [Lookup(kind, self._offer.view.labels.get(words, words)) for kind, words in about]


class Proposer:
    """`claims` holds the entries that come first in the tick, and `refused` the places of those that fail."""

    def __init__(self, offer: Offer, claims: Sequence[ReplyEntry] = (), refused: Sequence[int] = ()) -> None:
        self._offer, self._view = offer, offer.view
        self._claims, self._refused = claims, refused
        self._readers: Mapping[str, Callable[[Said], Said]] = {
            "claims": offer.extraction.proposal,
            "notes": self._note,
            "close": self._close,
            "contradictions": self._contradiction,
            "actions": self._action,
        }

    def proposal(self, entry: ReplyEntry) -> object:
        try:
            if not isinstance(entry.said, dict):
                raise Invalid(f"each of {entry.part} must be an object")
            return self._readers[entry.part](entry.said)
        except Invalid as refusal:
            passage, _ = self._view.sentences.get(entry.field("sentence"), (None, None))
            return Declined(
                entry.said,
                refusal.detail,
                entry.field("predicate") or None,
                passage.signal if passage else None,
            )

    def _ids(self, said: Said, field: str, strict: bool = False) -> list[str]:
        """A sentence stands for the claims that this reply has just made from it.

        A note stands without one that is refused. An action does not: the policy judges it by its premises.
        """
        labels, ids = said.get(field), []
        for label in map(str, labels if isinstance(labels, list) else []):
            if label in self._view.sentences or label == "none":
                made = (at for at, each in enumerate(self._claims) if each.field("sentence") == label)
                ids += [f"#{at}" for at in made if strict or at not in self._refused]
            else:
                ids.append(self._view.meant(label, field))
        return ids

    def _note(self, said: Said) -> Said:
        kind = said.get("kind")
        note = {
            field: value
            for field, value in said.items()
            if value is not None and _KIND_WITH.get(field, kind) == kind
        }
        if kind == "wake" and "due" in note:
            note.setdefault("at", note.pop("due"))
        note |= {
            field: self._ids(said, field) for field in ("premises", "replaces", "entities") if field in note
        }
        if "parent" in note:
            note["parent"] = self._view.meant(note["parent"], "parent")
        return note | {field: self._deadline(str(note[field])) for field in ("due", "at") if field in note}

    def _deadline(self, words: str) -> str:
        """It may be given in the signal's own words, such as "by Friday"."""
        for passage in self._view.passages:
            if (at := passage.text.find(words)) >= 0 and ":" not in words:
                dates = find_dates(passage.text, passage.occurred_at, self._offer.charter.zone)
                if days := [day for span, day in dates if span.start < at + len(words) and at < span.end]:
                    return days[-1].text
        return words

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
            "premises": self._ids(said, "premises", strict=True),
        }
