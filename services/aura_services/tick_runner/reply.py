"""Turns a model's reply into proposals: what it pointed at becomes quotes, values, dates and ids."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import Any

from pydantic import TypeAdapter

from aura.commands.ticks import Declined
from aura.domain.dates import Day, parse_day
from aura.domain.errors import Invalid
from aura.domain.inputs import Json, read_json, validated
from aura.domain.numbers import decimal_text
from aura.domain.proposals import MAX_PROPOSALS
from aura.domain.support import mentioned, unsupported
from aura.domain.text import normal, shortened
from aura.domain.values import parse_value
from aura.recall.blocks import Passage
from aura_services.tick_runner.endpoint import BadReply, Completion
from aura_services.tick_runner.offer import Offer

_REASONING = re.compile(r"\A.*</think(?:ing)?>", re.S)
_JSON = TypeAdapter[Any](Json)
_MOST_BRACES_TRIED = 200

Said = dict[str, Any]


def unwrapped(completion: Completion, keys: tuple[str, ...]) -> Said:
    """The reply's JSON object, without the fences, preamble or echoed schema around it."""
    text, decoder = _REASONING.sub("", completion.text), json.JSONDecoder()
    found, read_to = None, 0
    for brace in list(re.finditer(r"\{", text))[:_MOST_BRACES_TRIED]:
        with suppress(ValueError, RecursionError):
            if brace.start() >= read_to:
                value, end = decoder.raw_decode(text, brace.start())
                if _is_reply(value, keys):
                    found, read_to = validated(_JSON, value), end
    if found is None or (completion.cut_off and text[read_to:].strip("`\n ")):
        what = "was cut off" if completion.cut_off else "is not the JSON that was asked for"
        raise BadReply(f"the model's reply {what}: {shortened(completion.text, 200)!r}")
    return dict(found)


def _is_reply(value: Said, keys: tuple[str, ...]) -> bool:
    parts = [value[key] for key in keys if value.get(key) is not None]
    # A part of a reply that was cut off can hold one of the keys too, but beside fields of its own.
    return bool(parts) and not any(isinstance(part, dict) for part in parts) and "reason" not in value


class Reading:
    def __init__(self, offer: Offer) -> None:
        self._offer = offer
        self._view = offer.view
        self._made_from: dict[str, list[str]] = {}
        self._readers: dict[str, Callable[[Said], Said]] = {
            "claims": self._claim,
            "notes": self._note,
            "close": self._close,
            "contradictions": self._contradiction,
            "actions": self._action,
        }

    def proposals(self, completion: Completion) -> list[object]:
        reply = unwrapped(completion, tuple(self._readers))
        proposals: list[object] = []
        for part, said in self._entries(reply):
            try:
                if not isinstance(said, dict):
                    raise Invalid(f"each of {part} must be an object")
                proposal = self._readers[part](said)
            except Invalid as refusal:
                proposals.append(Declined(said, refusal.detail))
                continue
            if part == "claims":
                self._made_from.setdefault(str(said["sentence"]), []).append(f"#{len(proposals)}")
            proposals.append(proposal)
        if len(proposals) > MAX_PROPOSALS:
            raise BadReply(f"the model made more than {MAX_PROPOSALS} proposals")
        return proposals

    def _entries(self, reply: Said) -> Iterator[tuple[str, object]]:
        for part in self._readers:
            entries = reply.get(part) or []
            if not isinstance(entries, list):
                raise BadReply(f"{part} in the model's reply is not a list")
            yield from ((part, said) for said in entries)

    def _claim(self, said: Said) -> Said:
        label = str(said.get("sentence"))
        if label not in self._view.sentences:
            raise Invalid(f"sentence: {label[:40]!r} is not one of the new sentences")
        passage, sentence = self._view.sentences[label]
        predicate, mode = _words(said.get("predicate")), said.get("mode") or "stated"
        starts, ends = (self._day(field, said.get(field), label, passage) for field in ("from", "until"))
        replaces = said.get("replaces")
        return {
            "kind": "claim",
            "signal": passage.name,
            "quote": sentence.text,
            "start": sentence.start,
            "subject": self._name("subject", said.get("subject"), passage),
            "predicate": predicate,
            "value": self._value(said.get("value"), predicate, label, passage),
            "valid_from": starts and starts.text,
            "valid_to": ends and _day_after(ends),
            "mode": "stated" if mode == "denied" else mode,
            "negated": mode == "denied",
            "supersedes": self._ids([replaces] if replaces else [], "replaces"),
        }

    def _name(self, field: str, said: object, passage: Passage) -> str:
        name = _words(said)
        for known in self._view.names:
            if normal(known) == normal(name):
                return known
        if not mentioned(
            name, f"{passage.speaker or ''}\n{passage.thread or ''}\n{passage.opening}\n{passage.text}"
        ):
            raise Invalid(f"{field}: {name[:80]!r} is not named in the signal")
        return name

    def _value(self, said: object, predicate: str, label: str, passage: Passage) -> object:
        offer, words = self._offer, _words(said)
        value_type = offer.charter.type_of(predicate)
        if value_type == "entity":
            return self._name("value", said, passage)
        if value_type == "number" and words in offer.numbers[label]:
            return decimal_text(offer.numbers[label][words])
        if value_type in ("date", None) and words in offer.dates[label]:
            return offer.dates[label][words].text
        if value_type in ("text", None):
            quote = self._view.sentences[label][1].text
            if cause := unsupported(
                parse_value(words, "text"), quote, passage.occurred_at, offer.charter.zone
            ):
                raise Invalid(f"value: {cause}")
        return words

    def _day(self, field: str, said: object, label: str, passage: Passage) -> Day | None:
        if not (words := _words(said)):
            return None
        beside = [each for each, (other, _) in self._view.sentences.items() if other is passage]
        days = {text: day for each in (*beside, label) for text, day in self._offer.dates[each].items()}
        if words in days:
            return days[words]
        with suppress(Invalid):
            day = parse_day(words)
            if any(day.holds(each) for each in days.values()):
                return day
        raise Invalid(f"{field}: {words[:80]!r} is not a date in the signal")

    def _ids(self, labels: object, field: str) -> list[str]:
        """A sentence stands for the claims that this reply has just made from it."""
        ids = []
        for label in map(str, labels if isinstance(labels, list) else []):
            if label in self._view.labels:
                ids.append(self._view.labels[label])
            elif label in self._view.sentences or label == "none":
                ids += self._made_from.get(label, [])
            else:
                raise Invalid(f"{field}: {label[:40]!r} is not in the view")
        return ids

    def _note(self, said: Said) -> Said:
        note = {"kind": said.get("kind"), "text": said.get("text")}
        if note["kind"] == "wake":
            return note | {"at": said.get("at")}
        return note | {"premises": self._ids(said.get("premises"), "premises")}

    def _close(self, said: Said) -> Said:
        return {
            "kind": "close",
            "item": next(iter(self._ids([said.get("item")], "item")), None),
            "reason": said.get("reason"),
        }

    def _contradiction(self, said: Said) -> Said:
        return {
            "kind": "contradiction",
            "claims": self._ids(said.get("claims"), "claims"),
            "reason": said.get("reason"),
        }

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
            "premises": self._ids(said.get("premises"), "premises"),
        }


def _words(said: object) -> str:
    if isinstance(said, dict):
        said = said.get("other")
    return "" if said is None else str(said).strip()


def _day_after(last: Day) -> str:
    """Prose names the last day, month or year of a period;
    "until the 1st" alone names the first outside it.
    """
    first = last.first
    if last.precision == "day":
        return (first if first.day == 1 else first + timedelta(days=1)).isoformat()
    if last.precision == "year":
        return Day(date(first.year + 1, 1, 1), "year").text
    return Day((first + timedelta(days=31)).replace(day=1), "month").text
