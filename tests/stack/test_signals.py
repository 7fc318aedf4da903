import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import nats
import pytest

from tests.harness.phrases import believed, eventually, refused, state

RENT = {"subject": "Lease 17", "predicate": "rent", "value": "2100"}


def test_a_claim_points_at_its_exact_words(cortex):
    text = "🙂 From 1 February the rent is 2100."
    cortex.send(id="lease/17 ?#..\n", text=text, claims=[RENT | {"quote": "the rent is 2100"}])
    (evidence,) = cortex.belief("lease  17", "Rent").values[0].claims[0].evidence
    assert (evidence.signal, text[evidence.start : evidence.end]) == ("lease/17 ?#..\n", evidence.quote)
    assert evidence.quote == "the rent is 2100"
    assert (cortex.signal("lease/17 ?#..\n").status, cortex.signal("lease/17 ?#..\n").text) == (
        "stored",
        text,
    )


def test_one_signal_sent_ten_times_at_once_and_again_after_a_restart_is_one(stack, cortex):
    body = {"id": "once", "claims": [RENT]}
    with ThreadPoolExecutor(10) as pool:
        receipts = list(pool.map(lambda _: cortex.send(**body), range(10)))
    assert sorted(each.duplicate for each in receipts) == [False] + [True] * 9
    assert len(list(cortex.signals())) == 1
    with stack.without("gateway"):
        pass
    again = cortex.send(**body)
    assert (again.duplicate, again.position, again.claims) == (True, receipts[0].position, receipts[0].claims)
    with refused(409, "different body"):
        cortex.send(id="once", text="something else")


def test_two_messages_with_the_same_words_stay_two(cortex):
    cortex.send_many([{"text": "Да", "interpret": False}] * 2)
    assert len(list(cortex.signals())) == 2


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "needs text or claims"),
        ({"text": "x", "txet": "y"}, "txet: is not a known field"),
        ({"text": "x", "id": "a\x00b"}, "id: holds a NUL"),
        ({"text": "x", "id": "a\ud800"}, "id: holds a NUL or a lone surrogate"),
        ({"text": "x", "occurred_at": "03/04/2026"}, "occurred_at"),
        ({"text": "x", "origin": "aura:action:pay"}, "origin"),
        ({"text": "x", "recorded_at": "2020-01-01"}, "recorded_at"),
        ({"text": "x", "claims": [RENT | {"quote": "y"}]}, "claims[0].quote"),
        ({"claims": [RENT | {"valid_from": "2026-02-01", "valid_to": "2026-01-01"}]}, "claims[0].valid_to"),
        ({"claims": [RENT | {"supersedes": ["clm_nothing"]}]}, "claims[0].supersedes"),
        ({"claims": [RENT | {"value": [1]}]}, "claims[0].value"),
        ({"claims": [RENT | {"value": float("nan")}]}, "claims[0].value"),
        ({"claims": [RENT | {"subject": " "}]}, "claims[0].subject"),
        ([{"text": "fine"}, {"text": 5}], "signal [1]: text"),
        ([{"text": "x"}] * 1001, "at most 1,000"),
        ("text", "expected a JSON object"),
    ],
)
def test_bad_input_gets_a_problem_that_names_the_field_and_stores_nothing(cortex, http, body, cause):
    reply = http.post("/signals", content=json.dumps(body))
    assert (reply.status_code, reply.headers["content-type"]) == (422, "application/problem+json")
    assert cause in reply.json()["detail"]
    assert not list(cortex.signals(after="head"))


@pytest.mark.parametrize("body", [b"{", b"", b"\xff\xfe", b"[" * 100_000])
def test_a_body_that_is_not_json_is_refused(http, body):
    assert http.post("/signals", content=body).status_code == 422


def test_nul_and_lone_surrogates_are_cleaned_before_offsets(cortex, http):
    claim = {"subject": "A\x00", "predicate": "p\ud800", "value": "v\x00", "quote": "\udc00 b"}
    body = {
        "id": "dirty",
        "text": "a\x00\udc00 b",
        "speaker": "\x00",
        "metadata": {"\x00": ["\ud800"]},
        "claims": [claim],
    }
    cortex.position = http.post("/signals", content=json.dumps(body)).json()["position"]
    signal = cortex.signal("dirty")
    assert (signal.text, signal.metadata) == ("a\ufffd\ufffd b", {"\ufffd": ["\ufffd"]})
    assert cortex.claim(signal.claims[0]).evidence[0].model_dump() == {
        "signal": "dirty",
        "quote": "\ufffd b",
        "start": 2,
        "end": 5,
        "place": None,
        "clause": None,
    }
    assert http.get("/belief", params={"subject": "a\x00", "predicate": "p"}).status_code == 422


def test_a_json_number_keeps_all_its_digits(cortex, http):
    cortex.declare_predicate("n", "one", type="number")
    http.post(
        "/signals",
        content='{"claims": [{"subject": "A", "predicate": "n", "value": 12345678901234567890.12}]}',
    )
    assert believed(cortex, "A", "n", after="head") == ("held", ["12345678901234567890.12"])


@pytest.mark.parametrize("name", ["a.b", "*", ">", "a b", "_installation", "x" * 65])
def test_a_name_that_could_widen_a_subject_is_no_cortex(stack, http, name):
    reply = http.put(f"{stack.url}/v1/cortexes/{name}", json={})
    assert reply.status_code == 422
    assert "cannot name a cortex" in reply.json()["detail"]


def test_a_signal_larger_than_a_nats_message_is_kept_whole(cortex):
    text = "Очень длинный договор. " * 60_000
    cortex.send(id="long", text=text, interpret=False)
    assert cortex.signal("long").text == text


def test_plain_signals_go_in_while_the_projector_is_down(stack, cortex):
    with stack.without("projector"):
        cortex.declare_predicate("rent", "one", type="money")
        state(cortex, "contract", "Lease 17", "rent", "2,100 EUR")
        assert cortex.status().lag > 0
    assert believed(cortex, "Lease 17", "rent") == ("held", [{"amount": "2100", "currency": "EUR"}])


def test_signals_in_one_list_share_a_commit_and_are_stated_in_order(cortex):
    cortex.declare_predicate("rent", "one")
    receipts = cortex.send_many([{"origin": "crm", "claims": [RENT | {"value": str(n)}]} for n in range(50)])
    assert len({each.position for each in receipts}) == 1
    assert believed(cortex, "Lease 17", "rent") == ("held", ["49"])


async def test_over_nats_bad_input_is_rejected_in_the_audit_and_blocks_nothing(stack, cortex):
    client = await nats.connect(stack.client_nats_url)
    jetstream, subject = client.jetstream(), f"aura.signals.{cortex.name}"
    audit = await jetstream.pull_subscribe(f"aura.audit.{cortex.name}.>", durable=f"watch-{cortex.name}")
    cortex.declare_predicate("n", "one", type="number")
    good = {"id": "good", "text": "SECRET words", "claims": [RENT]}
    bad_value = {"claims": [RENT | {"predicate": "n", "value": "SECRET"}]}
    for body in (
        b"{oops",
        b'{"text": "a", "SECRET": 1}',
        json.dumps(bad_value).encode(),
        *(json.dumps(each).encode() for each in (good, good, good | {"text": "other"})),
    ):
        await jetstream.publish(subject, body)
    await jetstream.publish(f"{subject}.crm", json.dumps({"origin": "contract", "claims": [RENT]}).encode())
    events, causes = [], []
    while len(causes) < 5 or not any(each["type"] == "claim.asserted" for each in events):
        (message,) = await audit.fetch(1, timeout=30)
        await message.ack()
        events.append(json.loads(message.data))
        causes += [
            each["cause"] for each in events[-1]["data"]["events"] if events[-1]["type"] == "signal.rejected"
        ]
    await client.close()
    assert [cause.split(":")[0] for cause in causes] == [
        "not valid JSON",
        "(a key)",
        "claims[0].value",
        "id",
        "origin",
    ]
    assert all(each["specversion"] == "1.0" for each in events)
    assert "SECRET" not in json.dumps(events)
    assert [each.id for each in cortex.signals()] == ["good"]
    assert "{oops" in [each.body for each in cortex.rejections()]
    with stack.http(cortex) as http:
        rejections = http.get("/rejections", headers={"Accept-Language": "ru"}).json()["items"]
    assert {"bad_json", "unknown_field", "signal_id_taken"} <= {each["code"] for each in rejections}
    assert not any(each["cause"].isascii() or each["code"] == "other" for each in rejections)


async def test_what_nats_acknowledged_waits_for_ingest(stack, cortex):
    client = await nats.connect(stack.client_nats_url)
    with stack.without("ingest"):
        for number in range(30):
            await client.jetstream().publish(
                f"aura.signals.{cortex.name}", json.dumps({"claims": [RENT | {"value": number}]}).encode()
            )
        assert cortex.status().backlog["ingest"] >= 30
    await client.close()
    await asyncio.to_thread(eventually, lambda: len(believed(cortex, "Lease 17", "rent")[1]) == 30)


def test_ingest_reads_a_folder_and_is_safe_to_run_again(stack, cortex, tmp_path):
    (tmp_path / "note.md").write_text("# Заметка\r\nСчёт оплачен.", encoding="cp1251")
    (tmp_path / "copy.txt").write_text("# Заметка\nСчёт оплачен.\n", encoding="utf-16")
    lines = [
        json.dumps({"claims": [RENT]}),
        "{broken",
        "",
        json.dumps({"text": "x", "claims": [RENT | {"quote": "y"}]}),
    ]
    (tmp_path / "signals.jsonl").write_text("\n".join(lines))
    first, second = (
        stack.cli("ingest", tmp_path, "--origin", "desk", "--json", cortex=cortex, check=False)
        for _ in range(2)
    )
    report = json.loads(first.stdout)
    assert (first.returncode, report["new"], report["known"]) == (1, 2, 1)
    assert sorted(each["place"].rpartition(", line ")[2] for each in report["failed"]) == ["2", "4"]
    assert json.loads(second.stdout)["new"] == 0
    assert {each.text for each in cortex.signals()} == {None, "# Заметка\nСчёт оплачен."}
    assert "2100 (held)" in stack.cli("belief", "Lease 17", "rent", cortex=cortex).stdout


async def test_a_signal_that_cites_a_claim_holds_up_no_plain_one_while_the_projector_is_down(stack, cortex):
    client, older = await nats.connect(stack.client_nats_url), state(cortex, "crm", "Lease 17", "rent", "1")
    jetstream, subject = client.jetstream(), f"aura.signals.{cortex.name}"
    with stack.without("projector"):
        cortex.declare_predicate("rent", "one")
        await jetstream.publish(subject, json.dumps({"claims": [RENT | {"supersedes": [older]}]}).encode())
        for _ in range(20):
            await jetstream.publish(subject, json.dumps({"claims": [RENT]}).encode())
            await asyncio.to_thread(eventually, lambda: cortex.status().backlog["ingest"] == 1)
    await client.close()
    await asyncio.to_thread(eventually, lambda: believed(cortex, "Lease 17", "rent") == ("held", ["2100"]))


def test_what_was_just_written_is_found_without_after(http):
    for number in range(10):
        http.post("/signals", json={"id": f"s{number}", "claims": [RENT]})
        assert http.get(f"/signals/s{number}").status_code == 200
    assert http.get("/signals/never-sent").status_code == 404
