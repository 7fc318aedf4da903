"""Cedar policy: default deny, and deny on any error."""

import json
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import cedarpy

from aura.domain.errors import Invalid

# Cedar's JSON form would turn an object with one of these keys into an entity or a function call.
_ESCAPES = frozenset({"__entity", "__extn", "__expr"})
_TYPES = {"principal": "Principal", "action": "Action", "resource": "Cortex"}
_CONTEXT = ("args", "approved", "premises_disputed")


class Request(NamedTuple):
    principal: str
    operation: str
    cortex: str
    arguments: dict[str, Any]
    premises_disputed: bool


class Verdict(NamedTuple):
    answer: Literal["allow", "ask", "deny"]
    rules: tuple[str, ...]
    reason: str


@lru_cache(maxsize=256)
def parsed(cedar: str) -> cedarpy.PolicySet:
    try:
        return cedarpy.PolicySet.from_str(cedar)
    except ValueError as error:
        raise Invalid(f"cedar: does not parse: {error}") from None


def check(cedar: str) -> None:
    """Refuses what could only fail or never match, as a misspelt `forbid` silently would."""
    parsed(cedar)
    tree = json.loads(cedarpy.policies_to_json_str(cedar))
    if tree["templates"]:
        raise Invalid("cedar: templates are never linked, so they would decide nothing")
    for rule in tree["staticPolicies"].values():
        for scope, wanted in _TYPES.items():
            named = [
                rule[scope].get("entity"),
                *rule[scope].get("entities", ()),
                {"type": rule[scope].get("entity_type", wanted)},
            ]
            if wrong := [each["type"] for each in named if each and each["type"] != wanted]:
                raise Invalid(f'cedar: the {scope} is always a {wanted}::"…", never a {wrong[0]}')
        nodes = [rule["conditions"]]
        for node in nodes:
            if isinstance(node, dict) and isinstance(variable := node.get("left"), dict) and "attr" in node:
                attribute = node["attr"] if isinstance(node["attr"], str) else node["attr"][0]
                if "Var" in variable and (variable["Var"] != "context" or attribute not in _CONTEXT):
                    raise Invalid(
                        f"cedar: there is no {variable['Var']}.{attribute}; context has {', '.join(_CONTEXT)}"
                    )
            nodes += node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()


def decide(cedar: str, request: Request, approved: bool) -> Verdict:
    unaided = _evaluate(cedar, request, approved=False)
    if unaided.answer == "allow" or unaided.reason.startswith("the policy failed"):
        return unaided
    with_approval = _evaluate(cedar, request, approved=True)
    if with_approval.answer == "allow" and not approved:
        return Verdict("ask", with_approval.rules, "the policy allows it only with a person's approval")
    return with_approval


def _evaluate(cedar: str, request: Request, approved: bool) -> Verdict:
    try:
        context = {
            "args": _for_cedar(request.arguments),
            "approved": approved,
            "premises_disputed": request.premises_disputed,
        }
        question = {
            "principal": {"type": "Principal", "id": request.principal},
            "action": {"type": "Action", "id": request.operation},
            "resource": {"type": "Cortex", "id": request.cortex},
            "context": context,
        }
        result = cedarpy.is_authorized(question, parsed(cedar), [])
    except ValueError as error:
        return Verdict("deny", (), f"the policy failed: {error}")
    # Cedar skips a rule that errors, so a broken `forbid` would otherwise read as an Allow.
    if result.diagnostics.errors:
        return Verdict("deny", (), f"the policy failed: {'; '.join(result.diagnostics.errors)}")
    names = result.diagnostics.id_annotations_by_reason
    rules = tuple(sorted(names.get(rule) or rule for rule in result.diagnostics.reasons))
    if result.allowed:
        return Verdict("allow", rules, "the policy allows it")
    return Verdict("deny", rules, "the policy forbids it" if rules else "no rule of the policy permits it")


def _for_cedar(value: Any) -> Any:
    """Cedar has no null and no float: a null is left out, and a fraction becomes its text."""
    if isinstance(value, dict):
        if _ESCAPES & value.keys():
            raise ValueError("an argument uses a key that Cedar reserves")
        return {key: _for_cedar(each) for key, each in value.items() if each is not None}
    if isinstance(value, list):
        return [_for_cedar(each) for each in value if each is not None]
    if isinstance(value, float):
        return int(value) if value.is_integer() else repr(value)
    return value
