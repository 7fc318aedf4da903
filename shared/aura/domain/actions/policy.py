"""Cedar policy: default deny, and deny on any error."""

import json
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import cedarpy

from aura.errors import Invalid

# Cedar's JSON form would turn an object with one of these keys into an entity or a function call.
_ESCAPES = frozenset({"__entity", "__extn", "__expr"})
_TYPES = {"principal": "Principal", "action": "Action", "resource": "Cortex"}
_CONTEXT = ("args", "approved", "premises_disputed", "premises_confirmed")


class Request(NamedTuple):
    principal: str
    operation: str
    cortex: str
    arguments: dict[str, Any]
    premises_disputed: bool
    premises_confirmed: bool = False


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


def check(cedar: str) -> set[str]:
    """Refuses what could only fail or never match, as a misspelt `forbid` silently would.

    Returns the operations that it names.
    """
    parsed(cedar)
    tree, operations = json.loads(cedarpy.policies_to_json_str(cedar)), set()
    if tree["templates"]:
        raise Invalid("cedar: templates are never linked, so they would decide nothing")
    nodes: list[tuple[Any, str | None]] = []
    for rule in tree["staticPolicies"].values():
        nodes += [(rule["conditions"], None), *((rule[scope], scope) for scope in _TYPES)]
    for node, scope in nodes:
        if isinstance(node, dict):
            _check_node(node, scope)
            if node.get("type") == "Action":
                operations.add(node["id"])
        inner = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
        nodes += [(each, scope) for each in inner]
    return operations


def _check_node(node: dict[str, Any], scope: str | None) -> None:
    named = node.get("entity_type") or (node.get("type") if "id" in node else None)
    if isinstance(named, str) and scope and named != _TYPES[scope]:
        raise Invalid(f'cedar: the {scope} is always a {_TYPES[scope]}::"…", never a {named}')
    if isinstance(named, str) and named not in _TYPES.values():
        raise Invalid(f"cedar: there is no type {named}; there are {', '.join(_TYPES.values())}")
    left, right = node.get("left"), node.get("right")
    variable = left.get("Var") if isinstance(left, dict) else None
    if isinstance(variable, str) and "attr" in node:
        attribute = node["attr"] if isinstance(node["attr"], str) else node["attr"][0]
        if variable != "context" or attribute not in _CONTEXT:
            raise Invalid(f"cedar: there is no {variable}.{attribute}; context has {', '.join(_CONTEXT)}")
    if variable in tuple(_TYPES) and isinstance(right, dict) and isinstance(right.get("Value"), str):
        raise Invalid(f'cedar: the {variable} is never a string; write {_TYPES[str(variable)]}::"…"')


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
            "premises_confirmed": request.premises_confirmed,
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
