"""Problems, and the causes that replies hold, have codes and come in the caller's language."""

import json
import re

import pytest

from tests.harness.phrases import eventually, reaches, refused, state

RUSSIAN = {"Accept-Language": "ru-RU,ru;q=0.9,en;q=0.8"}


def is_russian(text):
    return bool(re.search("[а-я]", text)) and not re.search(r"--[a-z]|Error|\b(is|the|it|not|no)\b", text)


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "code"),
    [
        ("GET", "/claims/нет", None, 404, "claim_not_found"),
        ("GET", "/entity?subject=Вереск", None, 404, "entity_not_found"),
        ("GET", "/belief?subject=a&predicate=b&valid_at=31.02.2026", None, 422, "bad_date"),
        ("GET", "/belief", None, 422, "required"),
        ("GET", "/entities?limit=0", None, 422, "too_small"),
        ("GET", "/entities?nmae=a", None, 422, "unknown_parameter"),
        ("GET", "/register?columns=rent", None, 422, "predicate_not_found"),
        ("GET", "/nowhere", None, 404, "route_not_found"),
        ("DELETE", "/belief", None, 405, "method_not_allowed"),
        ("POST", "/signals", {}, 422, "signal_empty"),
        ("POST", "/signals", [{"text": "a"}, {"text": "b", "occurred_at": "вчера"}], 422, "bad_date"),
        ("POST", "/claims/x/retract", {"reason": " ", "why": 1}, 422, "blank"),
        ("PUT", "/predicates/rent", {"cardinality": "few"}, 422, "not_a_choice"),
    ],
)
def test_a_problem_has_one_code_in_both_languages(http, method, path, body, status, code):
    english, russian = (http.request(method, path, json=body, headers=each) for each in ({}, RUSSIAN))
    assert [(each.status_code, each.json()["code"]) for each in (english, russian)] == [(status, code)] * 2
    assert is_russian(russian.json()["detail"]), russian.text
    assert not is_russian(english.json()["detail"])
    assert russian.headers["content-language"] == "ru"


@pytest.mark.parametrize(
    ("header", "language"),
    [
        ("ru", "ru"),
        ("en-US,ru;q=0.9", "en"),
        ("de, RU;q=0.5, en;q=0.4", "ru"),
        ("ru;q=0", "en"),
        ("ru;q=x", "en"),
        ("*", "en"),
    ],
)
def test_the_language_is_the_callers_favourite_of_the_two(http, header, language):
    problem = http.get("/entities", headers={"Accept-Language": header, "Authorization": "Bearer no"})
    assert (problem.json()["code"], problem.headers["content-language"]) == ("token_unknown", language)


@pytest.mark.parametrize(
    ("name", "content", "options", "listed", "code"),
    [
        ("a.pdf", "%PDF-1.4 cut", {}, "failed", "file_damaged"),
        ("a.docx", "PK cut", {}, "failed", "file_damaged"),
        (
            "a.csv",
            "Объект;Этаж;С\nСклад;2;03/04/2026\n",
            {"subject": "Объект", "valid_from": "С"},
            "failed",
            "date_order_needed",
        ),
        ("a.csv", "Объект;Этаж\nСклад;2\n", {"subject": "Дом"}, "failed", "column_not_found"),
        ("a.csv", "Объект;Этаж\nСклад;2\n", {"interpret": "false"}, "notices", "subject_needed"),
    ],
)
def test_a_files_troubles_are_in_russian_now_and_when_it_is_listed_later(
    http, name, content, options, listed, code
):
    headers = {**RUSSIAN, "Accept": "application/x-ndjson"}
    lines = http.post("/files", params={"name": name, **options}, content=content.encode(), headers=headers)
    report, words = json.loads(lines.text.splitlines()[-1]), "cause" if listed == "failed" else "text"
    (trouble,) = report[listed]
    assert trouble["code"] == code
    assert is_russian(trouble[words]), trouble
    (russian,), (english,) = (
        http.get("/files?after=head", headers=each).json()["items"] for each in (RUSSIAN, {})
    )
    assert russian[listed] == [trouble]
    assert english[listed][0]["code"] == code
    assert re.fullmatch(r"(it|the|its|there) .*", english[listed][0][words])
    assert not re.search("Error|BadZip", english[listed][0][words])


def test_a_refused_proposal_says_why_in_russian(cortex, http):
    sent = cortex.send(origin="contract", text="The rent under Lease 1 is 100 EUR.", interpret=False)
    claim = {
        "kind": "claim",
        "signal": sent.id,
        "subject": "Lease 1",
        "predicate": "rent",
        "value": "1",
        "quote": "no",
    }
    done = http.post(
        "/ticks", json={"view": cortex.view().view, "proposals": [claim]}, headers=RUSSIAN
    ).json()
    (tick,) = http.get("/ticks?after=head", headers=RUSSIAN).json()["items"]
    for each in (*done["rejected"], *tick["refusals"]):
        assert (each["code"], is_russian(each["reason"])) == ("quote_not_found", True)


def test_a_denial_is_translated_and_a_persons_words_are_not(cortex, http, receiver):
    cortex.declare_operation("refund", adapter="webhook", url=receiver.url)
    premise = state(cortex, "crm", "Lease 1", "rent", "100")
    denied = reaches(cortex, cortex.propose("refund", {}, "it is empty", premises=[premise]).id, "denied")
    (action,) = http.get("/actions", headers=RUSSIAN).json()["items"]
    node = http.get(f"/why/{denied.id}", headers=RUSSIAN).json()["nodes"][0]
    for step in (action["steps"][-1], node["details"]["steps"][-1]):
        assert (step["code"], step["reason"]) == ("policy_silent", "Ни одно правило этого не разрешает.")
    assert (action["reason"], denied.steps[-1].code) == ("it is empty", "policy_silent")
    cortex.set_policy("permit(principal, action, resource) when { context.approved };")
    waiting = reaches(cortex, cortex.propose("refund", {"a": 1}, "Why not.").id, "awaiting_approval")
    cortex.reject(waiting.id, "the policy forbids it")
    step = http.get(f"/actions/{waiting.id}?after=head", headers=RUSSIAN).json()["steps"][-1]
    assert (step["code"], step["reason"]) == (None, "the policy forbids it")


def test_why_the_model_is_paused_is_in_russian(stack):
    with stack.cortex(daily_ticks=1) as cortex, stack.http(cortex) as http:
        cortex.send(text="Hello.")

        def paused():
            status = http.get(http.base_url.copy_with(path="/v1/status"), headers=RUSSIAN).json()
            return next(
                (each for each in status["cortexes"] if each["name"] == cortex.name and each["paused"]), None
            )

        found = eventually(paused)
    assert (found["paused_code"], found["paused"]) == (
        "budget_spent",
        "Дневной лимит тактов (1) исчерпан до полуночи по UTC.",
    )


def test_the_client_and_the_command_line_ask_in_the_language_that_is_set(stack, cortex, monkeypatch):
    with refused(404, "knows no entity") as caught:
        cortex.entity("Вереск")
    assert caught.value.code == "entity_not_found"
    monkeypatch.setenv("AURA_LANGUAGE", "ru")
    with stack.acting_as(cortex, "reader") as reader, refused(404, "Ничего с названием «Вереск» не найдено"):
        reader.entity("Вереск")
    failed = stack.cli("entity", "Вереск", "--json", cortex=cortex, check=False)
    assert json.loads(failed.stdout or failed.stderr)["code"] == "entity_not_found"
