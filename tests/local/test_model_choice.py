import json

import pytest

from aura.errors import Unavailable
from aura_services.embedded import memory, models, weights
from aura_services.embedded.catalogue import GIB, QWEN, SMOLLM3, STARTER, TINY
from aura_services.embedded.models import ensure_model

PORT = 0  # nothing is dialled: the stand-in below is both the server and the hub


class World:
    def __init__(self):
        self.refused, self.broken, self.stored = set(), set(), set()
        self.fetched, self.checked = [], []
        self.memory_bytes = 16 * GIB

    def fetch(self, recipe, target):
        self.fetched.append(recipe)
        if recipe in self.refused:
            raise Unavailable("the hub refused it")

    def has(self, recipe):
        return recipe in self.stored

    def add(self, recipe, gguf):
        self.stored.add(recipe)

    def remove(self, recipe):
        self.stored.remove(recipe)

    def self_check(self, recipe):
        self.checked.append(recipe)
        if recipe in self.broken:
            raise Unavailable("it failed the start-up self-check")


@pytest.fixture
def world(tmp_path, monkeypatch):
    world = World()
    monkeypatch.setenv("AURA_CACHE", str(tmp_path))
    monkeypatch.setattr(models, "Ollama", lambda port: world)
    monkeypatch.setattr(weights, "fetch_gguf", world.fetch)
    monkeypatch.setattr(memory, "available_bytes", lambda: world.memory_bytes)
    return world


def test_the_larger_model_comes_first(world):
    model = ensure_model(PORT)
    assert (model.repo, model.starter, model.notice) == (QWEN.repo, False, "")
    assert world.fetched == [QWEN]


def test_a_refused_model_gives_way_to_the_starter_and_the_notice_says_so(world, capsys):
    world.refused = {QWEN, SMOLLM3}
    model = ensure_model(PORT)
    assert (model.repo, model.starter) == (STARTER.repo, True)
    for words in ("starter model", "the hub refused it", "AURA_MODEL_URL", "To try again"):
        assert words in model.notice
    assert capsys.readouterr().out == ""


def test_a_model_too_large_for_the_memory_is_not_downloaded(world):
    world.memory_bytes = 4 * GIB
    assert "GiB of memory" in ensure_model(PORT).notice
    assert world.fetched == [STARTER]


def test_a_model_that_fails_its_self_check_is_discarded(world):
    world.broken = {QWEN}
    assert "self-check" in ensure_model(PORT).notice
    assert world.stored == {SMOLLM3}


def test_the_choice_is_remembered_until_its_record_is_deleted(world, tmp_path):
    world.refused = {QWEN}
    first = ensure_model(PORT)
    world.refused = set()
    assert ensure_model(PORT) == first
    assert (world.fetched, world.checked) == ([QWEN, SMOLLM3], [SMOLLM3])
    record = tmp_path / "choices" / "default.json"
    assert str(record) in first.notice
    record.unlink()
    assert ensure_model(PORT).repo == QWEN.repo


def test_a_cache_that_remembers_the_starter_still_tries_a_model_that_is_new_since(world, tmp_path):
    world.refused, world.stored = {QWEN}, {STARTER}
    (tmp_path / "choices").mkdir()
    choice = {"repo": STARTER.repo, "passed_over": {QWEN.repo: "the hub refused it"}}
    (tmp_path / "choices" / "default.json").write_text(json.dumps(choice))
    assert ensure_model(PORT).repo == SMOLLM3.repo


def test_a_remembered_model_whose_weights_are_gone_is_fetched_again(world):
    ensure_model(PORT, TINY.repo)
    world.stored.clear()
    ensure_model(PORT, TINY.repo)
    assert world.fetched == [TINY, TINY]


def test_a_wanted_model_never_gives_way_to_another(world):
    world.refused = {QWEN}
    with pytest.raises(Unavailable, match=r"the hub refused it.*AURA_MODEL_URL"):
        ensure_model(PORT, QWEN.repo)
    assert world.fetched == [QWEN]


def test_an_unknown_model_is_answered_with_the_known_ones(world):
    with pytest.raises(Unavailable, match=f"AURA_LOCAL_MODEL.*{STARTER.repo}"):
        ensure_model(PORT, "someone/else")
