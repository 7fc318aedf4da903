"""Mocks of hosted endpoints, each with what its vendor documents or its users report."""

import json
from contextlib import contextmanager

from aura.language.token_estimate import tokens_in
from aura.llm.endpoint import Endpoint
from aura.settings import Settings
from tests.harness.peers import serving

RIGHT = {
    "sentence": "s1",
    "subject": "Lease 17",
    "predicate": "rent",
    "value": "950 EUR",
    "from": None,
    "until": None,
    "mode": "stated",
    "replaces": None,
}
READING = json.dumps(
    {"more": [], "claims": [RIGHT], "notes": [], "close": [], "contradictions": [], "actions": []}
)


def said(text=READING, finish="stop", prompt_tokens=100, completion_tokens=10):
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": completion_tokens}
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": text}}
    return 200, {"choices": [choice], "usage": usage}


def error(status, message, **rest):
    return status, {"error": {"message": message, **rest}}


def schema_of(request):
    return request.get("response_format", {}).get("json_schema", {}).get("schema", {})


def prompt_tokens(request):
    return sum(tokens_in(each["content"]) for each in request["messages"])


def _objects(node):
    if isinstance(node, dict):
        yield node
    for each in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _objects(each)


def openai_objection(schema):
    for node in _objects(schema):
        if any("\n" in each or '"' in each for each in node.get("enum", ())):
            return "\\n is not allowed in string literals for structured outputs (strict=true)"
        firsts = [next(iter(each["properties"])) for each in node.get("anyOf", ()) if each.get("properties")]
        if len(firsts) != len(set(firsts)):
            return "Objects provided via 'anyOf' must not share identical first keys."
        if node.get("type") == "object" and (
            node.get("additionalProperties") is not False or node["required"] != list(node["properties"])
        ):
            return "'required' must name every property, and 'additionalProperties' must be false"
    return None


def gemini_objection(schema):
    bounds = {"maxItems", "maxLength"}
    return next(
        (f"'{key}' is not supported" for node in _objects(schema) for key in bounds & set(node)), None
    )


def azure_objection(schema):
    if sum(len(each.get("properties", ())) for each in _objects(schema)) > 100:
        return "more than 100 parameters were provided"
    return openai_objection(schema) or gemini_objection(schema)


def anthropic_objection(schema):
    if sum("anyOf" in each for each in _objects(schema)) > 16:
        return "Schemas contains too many parameters with union types (limit: 16)"
    return gemini_objection(schema)


OBJECTIONS = {
    "openai": openai_objection,
    "azure": azure_objection,
    "anthropic": anthropic_objection,
    "gemini": gemini_objection,
}


def strict(objection):
    def answer(request):
        refused = objection(schema_of(request))
        return error(400, f"Invalid schema for response_format 'reply': {refused}") if refused else said()

    return answer


def vllm(context):
    def answer(request):
        given, limit = prompt_tokens(request), request["max_tokens"]
        most = f"This model's maximum context length is {context} tokens"
        if given >= context:
            return error(400, f"{most}. However, your request has {given} input tokens.")
        if given + limit > context:
            too_large = f"'max_tokens' or 'max_completion_tokens' is too large: {limit}"
            return error(400, f"{too_large}. {most} and your request has {given} input tokens.")
        return said(prompt_tokens=given)

    return answer


def ollama(context):
    return lambda request: said(prompt_tokens=min(prompt_tokens(request), context))


@contextmanager
def hosted(answer, **settings):
    """The real client, and the requests that reached the mock. Each also holds its `authorization`."""
    requests = []

    def recorded(request, headers):
        requests.append(request := request | {"authorization": headers["Authorization"]})
        return answer(request)

    with serving(recorded) as url:
        yield Endpoint(Settings(model="any", model_url=url, **settings)), requests
