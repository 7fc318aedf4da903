"""What hosted endpoints are known to do, through the real client."""

import asyncio
import os
import subprocess
import sys
import threading
from datetime import UTC, datetime

import pytest

from aura.domain.charter import CharterState
from aura.domain.events.mind import ViewRecord
from aura.domain.mind.proposals import read_proposal
from aura.errors import Unavailable
from aura.llm.calls import BadReply, Outage
from aura.llm.conversation import Conversation
from aura.llm.offer import Offer
from aura.llm.portability import portable
from aura.llm.prompt import messages
from aura.llm.reply import Proposer, ReplyEntry
from aura.llm.schemas import NULL, OTHER, any_of, choice, compact, list_of, record
from aura.llm.trial import finds_the_fact
from aura.settings import Settings
from aura.view.blocks import Passage
from aura.view.view import RenderedView
from aura_services.cli.doctor import findings
from aura_services.embedded import ollama as embedded_ollama
from aura_services.embedded import programs
from aura_services.encoders.supply import load_embedder
from tests.harness.embedder import TopicEmbedder
from tests.harness.peers import serving
from tests.harness.providers import (
    OBJECTIONS,
    READING,
    RIGHT,
    error,
    hosted,
    ollama,
    said,
    schema_of,
    strict,
    vllm,
)

NOW = datetime(2026, 2, 2, tzinfo=UTC)
DATED = record(date=any_of([choice(["1\nMarch 2026"], OTHER), NULL]), parties=list_of(choice(["A", "B"]), 2))


def offer(text="The rent under Lease 17 is 950 EUR from 1\nMarch 2026.", small=False):
    seen = ViewRecord(position=0, at=NOW, renderer=1, short_ids=True, deliveries=(), items=("operation:pay",))
    passage = Passage("sig", "letter", "crm", None, None, None, None, NOW, len(text), "", 0, text)
    return Offer(RenderedView(seen, text, [passage], [], {}), CharterState(), small, may_ask=True)


def reads(endpoint):
    return finds_the_fact(Conversation(endpoint), small=False)


def put(endpoint, view="Well?", schema=None):
    return endpoint.complete(messages("full", view), schema or offer().schema())


@pytest.mark.parametrize("provider", OBJECTIONS)
@pytest.mark.parametrize("schema", [offer().schema(), DATED], ids=["tick", "document"])
async def test_every_strict_endpoint_takes_the_schema_at_the_first_request(provider, schema):
    with hosted(strict(OBJECTIONS[provider])) as (endpoint, requests):
        await put(endpoint, schema=schema)
    assert [each["response_format"]["json_schema"]["strict"] for each in requests] == [True]


def test_a_large_models_schema_is_the_same_whatever_it_reads():
    assert offer().schema() == offer("Anna Berg pays 5 USD on Friday. Thanks.").schema()


def test_a_copied_date_may_keep_its_preposition_and_a_note_the_fields_of_other_kinds():
    proposer = Proposer(offer())
    assert proposer.proposal(ReplyEntry("claims", RIGHT | {"from": "from 1 March 2026"}))["valid_from"] == (
        "2026-03-01"
    )
    note = dict.fromkeys(("parent", "when", "debtor", "creditor")) | {"text": "Call", "due": "2026-03-01"}
    note |= {"probability": 0.5, "replaces": [], "entities": [], "premises": []}
    for kind in ("wake", "goal", "prediction"):
        assert read_proposal(proposer.proposal(ReplyEntry("notes", note | {"kind": kind}))).kind == kind


async def test_a_small_model_keeps_its_bounds_unless_the_host_refuses_them():
    with hosted(strict(OBJECTIONS["gemini"]), model_profile="small") as (endpoint, requests):
        await put(endpoint, schema=DATED)
    first, second = map(schema_of, requests)
    assert (first, second["properties"]["parties"]["items"]["enum"]) == (DATED, ["A", "B"])


async def test_a_grammar_that_is_too_large_is_simplified_for_that_question_alone():
    def anthropic(request):
        too_large = "March" in str(schema_of(request))
        return error(400, "The compiled grammar is too large. Simplify your tools.") if too_large else said()

    with hosted(anthropic) as (endpoint, requests):
        await put(endpoint, schema=DATED)
        await put(endpoint)
    _, simpler, tick = requests
    assert "enum" not in str(schema_of(simpler)) and "1 March 2026" in simpler["messages"][-1]["content"]
    assert schema_of(tick) == compact(portable(offer().schema()))


def reasoning(tokens):
    def answer(request):
        limit = request["max_tokens"]
        return said() if limit > tokens else said("", "length", completion_tokens=limit)

    return answer


async def test_the_limit_rises_for_a_model_that_reasons_and_what_it_spent_is_counted():
    with hosted(reasoning(5000), reasoning_effort="low") as (endpoint, requests):
        first, second = await put(endpoint), await put(endpoint)
    assert [(each["max_tokens"], each["reasoning_effort"]) for each in requests] == [
        (2000, "low"),
        (8000, "low"),
        (8000, "low"),
    ]
    assert (first.text, first.usage.completion_tokens, second.usage.completion_tokens) == (READING, 2010, 10)


async def test_the_limit_stops_at_its_bound_and_the_cause_names_the_settings():
    with hosted(reasoning(10**6), max_reply_tokens=9000) as (endpoint, requests):
        with pytest.raises(BadReply, match=r"AURA_REASONING_EFFORT.*AURA_MAX_REPLY_TOKENS"):
            await reads(endpoint)
        assert [each["max_tokens"] for each in requests] == [2000, 8000, 9000]


@pytest.mark.parametrize(
    ("complaint", "refuses", "settled"),
    [
        (
            "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead.",
            lambda request: "max_tokens" in request,
            {"max_completion_tokens": 2000},
        ),
        ("max_tokens is too large", lambda request: request["max_tokens"] > 1024, {"max_tokens": 1000}),
        ("'temperature' does not support 0", lambda request: "temperature" in request, {"max_tokens": 2000}),
    ],
)
async def test_calls_in_flight_adapt_once(capsys, complaint, refuses, settled):
    together = threading.Barrier(4, timeout=30)

    def answer(request):
        if not refuses(request):
            return said()
        together.wait()
        return error(400, complaint)

    with hosted(answer) as (endpoint, requests):
        await asyncio.gather(*(put(endpoint) for _ in range(4)))
        await put(endpoint)
    assert len(requests) == 9
    assert all(settled.items() <= each.items() and schema_of(each) for each in requests[4:])
    assert "".join(capsys.readouterr()).count("the endpoint") == 1


async def test_json_that_does_not_fit_shows_that_the_schema_is_ignored():
    def layer(request):
        return said(READING if "fits this schema" in request["messages"][-1]["content"] else '{"facts": []}')

    with hosted(layer) as (endpoint, _):
        with pytest.raises(BadReply):
            await reads(endpoint)
        assert await reads(endpoint)


FLAGGED = {"code": 403, "metadata": {"reasons": ["violence"], "flagged_input": "Lease 17"}}


@pytest.mark.parametrize(
    "refusal",
    [
        error(403, "This model requires moderation. Your input was flagged for violence", **FLAGGED),
        error(403, "Request declined", **FLAGGED),
        error(200, "Your input was flagged", **FLAGGED),
        error(400, "The response was filtered due to the prompt triggering a content management policy."),
        said("", "content_filter"),
    ],
)
async def test_a_flagged_input_is_blamed_and_the_key_is_not(refusal):
    with hosted(lambda request: refusal if "Lease 17" in str(request) else said()) as (endpoint, _):
        with pytest.raises(BadReply, match=r"flagged|declined|content") as caught:
            await reads(endpoint)
        assert "AURA_MODEL_KEY" not in str(caught.value) and "Lease 17" not in str(caught.value)


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (error(200, "Provider is down", code=502), "502: Provider is down"),
        ((200, {"choices": [{"error": {"code": 429, "message": "Slow down"}}]}), "429: Slow down"),
        (error(403, "Forbidden"), "check AURA_MODEL_KEY"),
    ],
)
async def test_an_endpoint_that_fails_everything_is_an_outage_even_inside_a_200(failure, cause):
    with hosted(lambda _: failure) as (endpoint, _), pytest.raises(Outage, match=cause):
        await reads(endpoint)


@pytest.mark.parametrize("server", [vllm, ollama])
async def test_views_are_made_to_fit_a_4k_context_and_no_input_is_blamed(server):
    with hosted(server(4096)) as (endpoint, requests):
        with pytest.raises(Outage, match=r"context is 4096 tokens.*OLLAMA_CONTEXT_LENGTH"):
            await put(endpoint, "word " * endpoint.view_tokens)
        requests.clear()
        assert 1000 < endpoint.view_tokens < 2000
        assert (await put(endpoint, "word " * endpoint.view_tokens)).text == READING
        with pytest.raises(BadReply, match="too long"):
            await put(endpoint, "word " * 5000)


async def test_a_long_prompt_lowers_the_limit_of_its_own_reply_only():
    with hosted(vllm(4096)) as (endpoint, requests):
        await put(endpoint, "word " * 2000)
        await put(endpoint)
    assert [each["max_tokens"] == 2000 for each in requests] == [True, False, True]


async def test_a_prompt_that_happens_to_be_as_long_as_a_context_is_not_taken_for_cut():
    counts = iter([4096, 4160])
    with hosted(lambda _: said(prompt_tokens=next(counts))) as (endpoint, _):
        assert (await put(endpoint, "word " * 4000)).text == READING
        assert endpoint.view_tokens == 4000


async def test_a_key_file_is_read_again_for_each_call(tmp_path):
    with hosted(lambda _: said(), model_key_file=(file := tmp_path / "token")) as (endpoint, requests):
        with pytest.raises(Outage, match="cannot read AURA_MODEL_KEY_FILE"):
            await put(endpoint)
        for token in ("first", "second"):
            file.write_text(f"{token}\n")
            await put(endpoint)
        file.write_text('{"access_token": "third"}')
        with pytest.raises(Outage, match="must hold the key alone"):
            await put(endpoint)
    assert [each["authorization"] for each in requests] == ["Bearer first", "Bearer second"]


@pytest.mark.parametrize(
    ("refuses", "requests"),
    [
        (lambda request: request.get("encoding_format") == "float", 1),
        (lambda request: len(request["input"]) > 1 or "encoding_format" not in request, 16),
    ],
    ids=["voyage", "yandex"],
)
async def test_an_embedder_is_asked_in_the_way_that_it_takes(refuses, requests):
    topics, sent = TopicEmbedder(), []

    def answer(request, headers):
        sent.append(request)
        return error(400, "Bad request") if refuses(request) else topics.answer(request, headers)

    with serving(answer) as url:
        embedder = load_embedder(Settings(embedder="wide", embedder_url=url))
        sent.clear()
        assert all(await embedder.of_texts([f"Text {number}" for number in range(16)]))
    assert len(sent) == requests


def test_an_embedder_that_refuses_everything_does_not_load():
    with serving(lambda *_: error(400, "No")) as url, pytest.raises(Unavailable, match="400"):
        load_embedder(Settings(embedder="wide", embedder_url=url))


@pytest.mark.parametrize(
    ("answer", "state", "words"),
    [
        (said(), "ok", "read a test sentence correctly"),
        (said('{"claims": []}'), "note", "found no fact"),
        (said("Hello!"), "fault", "not the JSON"),
        ((404, "Not Found"), "fault", "check AURA_MODEL and AURA_MODEL_URL"),
        (error(400, "any is not a valid model ID"), "fault", "check AURA_MODEL and"),
        ((400, [error(400, "API key not valid. Pass a valid one.")[1]]), "fault", "check AURA_MODEL_KEY"),
        ((200, {"hello": "world"}), "fault", "not a chat completion"),
    ],
)
def test_doctor_runs_one_reading_and_says_what_failed(monkeypatch, tmp_path, answer, state, words):
    with serving(lambda *_: answer) as url:
        monkeypatch.delenv("AURA_URL", raising=False)
        for name, value in {"HOME": str(tmp_path), "MODEL": "any", "MODEL_URL": url}.items():
            monkeypatch.setenv(f"AURA_{name}", value)
        (found,) = (each for each in findings("default") if each.name == "model")
    assert (found.state, words in found.detail) == (state, True), found


def test_the_embedded_ollama_is_held_to_our_template(monkeypatch, tmp_path):
    asked = []
    monkeypatch.setenv("AURA_CACHE", str(tmp_path))
    monkeypatch.setattr(
        programs, "conda_prefix", lambda _name, specs, _title: asked.extend(specs) or tmp_path
    )
    assert embedded_ollama.ollama_child(1, tmp_path / "log").env["OLLAMA_GO_TEMPLATE"] == "1"
    assert "<0.30" in asked[0]


def test_onnx_runtime_is_told_to_send_nothing_before_it_is_imported():
    code = (
        "import os, sys, aura_services.encoders; print(os.environ[sys.argv[1]], 'onnxruntime' in sys.modules)"
    )
    env = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}
    done = subprocess.run([sys.executable, "-c", code, "ORT_DISABLE_TELEMETRY"], env=env, capture_output=True)
    assert done.stdout.split() == [b"1", b"False"]
