"""A scripted model for documents. It knows the right answers, and gives one only when it is shown it."""

import re

import jsonschema

from tests.harness.providers import OBJECTIONS

CHANGES = {
    "restated": "изложить|shall read|is replaced in full",
    "words swapped": "заменить|replaced by",
    "deleted": "исключить|is deleted",
}


def choices(schema):
    if isinstance(schema, list):
        return [each for inner in schema for each in choices(inner)]
    if not isinstance(schema, dict):
        return []
    return schema.get("enum") or choices(list(schema.values()))


class Reader:
    """`frames` maps a title to a date and parties. `terms` maps a predicate to the words of its values.

    `messages` answers the ordinary ticks.
    """

    def __init__(self, frames, terms, messages=lambda call: {"claims": []}):
        self.frames, self.terms, self.messages = frames, terms, messages

    def __call__(self, call):
        asked = call.schema["properties"]
        if "claims" in asked:
            return self.messages(call)
        shown = call.view.partition("\n\nYour last answer")[0]
        if "title" in asked:
            reply = self.frame(shown, asked)
        elif "change" in asked:
            reply = self.change(shown, asked)
        elif "takes_effect" in asked:
            (line,) = re.findall(r".*(?:в силу|take effect).*", shown)
            reply = {"takes_effect": next(each for each in choices(asked["takes_effect"]) if each in line)}
        else:
            reply = {
                name: self.term(name, shown.partition("\nFind:")[0], each) for name, each in asked.items()
            }
        jsonschema.validate(reply, call.schema)
        assert not any(objection(call.schema) for objection in OBJECTIONS.values())
        return reply

    def frame(self, shown, asked):
        title = min((each for each in self.frames if each in shown), key=shown.index)
        date, *parties = self.frames[title]
        reply = {"title": title, "parties": [each for each in parties if each in shown]}
        if "date" in asked:
            reply["date"] = next((each for each in choices(asked["date"]) if date in each), None)
        if "amends" in asked:
            amends = re.match("ДОПОЛНИТЕЛЬНОЕ|ADDENDUM", title)
            reply["kind"] = "addendum" if amends else "contract"
            reply["amends"] = choices(asked["amends"])[0] if amends else None
        return reply

    def change(self, shown, asked):
        change = next((name for name, words in CHANGES.items() if re.search(words, shown)), "none")
        reply = {"change": change}
        if "clauses" in asked:
            reply["clauses"] = choices(asked["clauses"])
        if "old" in asked:
            reply["old"], reply["new"] = (
                choices(asked["old"])[:2] if change == "words swapped" else (None, None)
            )
        return reply

    def term(self, name, shown, schema):
        right = [each for each in self.terms.get(name, ()) if each in shown]
        offered = choices(schema)
        if offered and not _takes_any_words(schema):
            right = [next((one for one in offered if one.startswith(each)), None) for each in right]
        right = list(filter(None, right))
        if schema.get("type") != "array":
            return next(iter(right), None)
        dated = "from" in schema["items"].get("properties", {})
        return [{"value": each, "from": None, "until": None} if dated else each for each in right]


def _takes_any_words(schema):
    value = schema.get("items", schema)
    return value.get("properties", {}).get("value") == {"type": "string"}
