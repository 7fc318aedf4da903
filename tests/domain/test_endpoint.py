"""Endpoints that are not quite OpenAI's, through the real client."""

import json

import jsonschema
import pytest

from aura.llm.endpoint import Endpoint
from aura.llm.schemas import choice, compact, record
from aura.settings import Settings
from tests.harness.peers import ScriptedModel, Status, serving

SCHEMA = record(answer=choice(["yes"]))


async def answers(script, calls=1, change=lambda reply: reply):
    model = ScriptedModel()
    model.script(None, script)

    def answer(request, headers):
        status, reply = model.answer(request, headers)
        return status, change(reply)

    with serving(answer) as url:
        endpoint = Endpoint(Settings(model="any", model_url=url))
        return [
            await endpoint.complete([{"role": "user", "content": "Well?"}], SCHEMA) for _ in range(calls)
        ][-1]


@pytest.mark.parametrize(
    ("fault", "refuses"),
    [
        (Status(400, "max_tokens is too large"), lambda request: request["max_tokens"] > 600),
        (Status(400, "use max_completion_tokens"), lambda request: "max_tokens" in request),
        (Status(400, "temperature is not supported"), lambda request: "temperature" in request),
        (
            Status(500, "failed to parse grammar"),
            lambda request: request["response_format"]["type"] == "json_schema",
        ),
        (Status(400, "unknown field"), lambda request: "response_format" in request),
    ],
)
async def test_a_request_is_changed_until_the_server_takes_it(fault, refuses):
    assert (await answers(lambda call: fault if refuses(call.request) else "{}")).text == "{}"


async def test_a_server_that_ignores_the_schema_is_told_it_next_time():
    assert (await answers(lambda call: "{}" if "schema" in call.prompt else "Hello!", calls=2)).text == "{}"


async def test_absurd_usage_counts_as_none():
    absurd = {"usage": {"prompt_tokens": 2**64 - 1, "completion_tokens": -5, "total_tokens": 0}}
    usage = (await answers("{}", change=lambda reply: reply | absurd)).usage
    assert (usage.prompt_tokens, usage.completion_tokens) == (0, 0)


def test_a_long_choice_is_stated_once_and_holds_no_straight_quote():
    names = choice([*(f"Firm {n}" for n in range(30)), 'ООО "Ромашка"'])
    schema = compact(record(first=names, second=names))
    assert json.dumps(schema).count("Firm 7") == 1
    jsonschema.validate({"first": "Firm 7", "second": "ООО «Ромашка»"}, schema)
