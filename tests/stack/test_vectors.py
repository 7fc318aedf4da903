"""Search with an embedder, in an installation of its own whose embedder the tests change."""

import pytest

from aura.store.vectors import INDEXED_FROM
from aura_services.projector.embedding import BATCH_TEXTS
from tests.harness.embedder import DIMENSIONS, TopicEmbedder
from tests.harness.installation import installed
from tests.harness.peers import serving
from tests.harness.phrases import eventually, found, say

SERVICES = ["projector", "gateway"]
SEDAN, SURGEON = {"text": "We bought a sedan."}, {"text": "The surgeon is away."}
_OWN_VECTORS = "FROM aura.vectors JOIN aura.spaces USING (space) WHERE cortex = %s"


@pytest.fixture(scope="module")
def endpoint():
    made = TopicEmbedder()
    with serving(made.answer) as made.url:
        yield made


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    with installed(tmp_path_factory.mktemp("vectors"), []) as made:
        made.plain_settings = made.settings
        yield made


@pytest.fixture
def using(installation, endpoint):
    """Runs the services with an embedder, and gives a new cortex."""

    def use(embedder, **more):
        settings = installation.plain_settings | {"AURA_EMBEDDER": embedder, **more}
        if embedder in DIMENSIONS:
            settings["AURA_EMBEDDER_URL"] = endpoint.url
        if settings != installation.settings:
            installation.settings = settings
            for service in SERVICES:
                if service in installation.supervisor.pids():
                    installation.kill(service)
                installation.start(service, wait=False)
            for service in SERVICES:
                installation.supervisor.wait_ready(service, 60)
        return installation.cortex()

    yield use
    endpoint.status = lambda _: 200


def embed(cortex, *signals):
    say(cortex, *signals)
    eventually(lambda: not cortex.search("anything").unembedded, 200, pause_seconds=0.1)


def test_the_default_models_find_an_english_text_for_a_russian_question(using):
    cortex = using("local", AURA_RERANKER="local")
    texts = ["The tenant pays on the fifth of each month.", "The warehouse keys are with the guard."]
    embed(cortex, *({"text": text} for text in [*texts, "The warehouse roof leaks.", "Lunch is at noon."]))
    question = "У кого ключи от склада?"
    eventually(lambda: not cortex.search(question).notices, 200)
    best = cortex.search(question).items[0]
    assert (best.signal, best.parts["reranker"], best.parts["words"]) == ("1", 1, 0)
    assert best.score == pytest.approx(
        0.8 * best.parts["similarity"] + 0.1 * best.parts["recency"] + 0.1 * best.parts["importance"],
        abs=1e-5,
    )
    assert found(cortex, question, without=["reranker"])[0] == "1"
    assert found(cortex, question, without=["vector"]) == []


def test_an_english_embedder_leaves_russian_results_as_words_give_them(using):
    cortex = using("english")
    texts = ["Договор 41/26 аренды склада", "Аренда офиса и аренда гаража", "Обед в полдень", "Счёт 41"]
    embed(cortex, *({"text": text} for text in texts), SEDAN)
    for query, signals in (("аренда склада", ["0", "1"]), ("41/26", ["0", "3"])):
        by_words = found(cortex, query, without=["vector"])
        assert found(cortex, query) == by_words == signals
    assert found(cortex, "automobile") == ["4"]


def test_vectors_keep_to_the_cortex_and_both_times(using):
    cortex, other = using("english"), using("english")
    embed(cortex, SEDAN | {"occurred_at": "2026-03-01"}, SURGEON)
    then = cortex.position
    embed(cortex, SEDAN | {"id": "older", "occurred_at": "2026-01-01"})
    embed(other, SURGEON)
    assert found(cortex, "automobile") == ["0", "older"]
    assert found(cortex, "automobile", known_at=then) == ["0"]
    assert found(cortex, "automobile", valid_at="2026-02-01") == ["older"]
    assert found(cortex, "automobile", known_at=then, valid_at="2026-02-01") == []
    assert found(cortex, "automobile", without=["vector"]) == found(other, "automobile") == []


def test_a_claim_is_found_by_the_meaning_of_its_quote_while_it_is_in_force(using):
    cortex = using("english")
    claim = {"subject": "Acme", "predicate": "owns", "value": "X5", "valid_to": "2026-06-01"}
    embed(cortex, SEDAN | {"occurred_at": "2026-03-01", "claims": [claim]})
    assert found(cortex, "automobile", kind="claim", valid_at="2026-04-01") == ["0"]
    assert found(cortex, "automobile", kind="claim", valid_at="2026-07-01") == []


def test_erasure_takes_the_vector_and_a_rebuild_embeds_nothing_again(using, installation, endpoint):
    cortex = using("english")
    embed(cortex, SEDAN, {"text": "Our surgeon is back."})
    then = cortex.position
    assert found(cortex, "automobile") == ["0"]
    cortex.erase("0", "asked to")
    assert found(cortex, "automobile") == found(cortex, "automobile", known_at=then) == []
    assert installation.sql(f"SELECT count(*) {_OWN_VECTORS}", [cortex.name]) == [(1,)]
    installation.cli("rebuild")
    eventually(lambda: found(cortex, "physician") == ["1"])
    assert endpoint.embedded["english"].count("Our surgeon is back.") == 1
    assert found(cortex, "automobile") == []


def test_a_text_that_the_embedder_refuses_holds_up_no_other(using, endpoint):
    cortex = using("english")
    endpoint.status = lambda text: 400 if "Unwelcome" in text else 200
    embed(cortex, {"text": "Unwelcome words."}, SEDAN)
    assert (found(cortex, "automobile"), found(cortex, "Unwelcome")) == (["1"], ["0"])


def test_while_the_embedder_is_down_words_serve_and_the_reply_says_so(using, endpoint):
    cortex = using("english")
    embed(cortex, SEDAN)
    endpoint.status = lambda _: 503
    hits = cortex.search("sedan")
    assert [hit.signal for hit in hits.items] == ["0"]
    assert hits.notices == ["This search went without vectors: the embedder answered HTTP 503."]


@pytest.mark.parametrize(
    ("old", "new"), [("english", "wide"), ("wide", "wide-2")], ids=["resized", "same size"]
)
def test_a_new_embedder_stops_no_write_or_search_and_resumes_after_a_kill(
    using, installation, endpoint, old, new
):
    cortex, notes = using(old), [f"Note {new} {number}." for number in range(2 * BATCH_TEXTS)]
    embed(cortex, SEDAN, *({"text": text} for text in notes), {"text": "The last surgeon."})
    endpoint.status = lambda text: 503 if text == "The last surgeon." else 200
    using(new)
    eventually(lambda: cortex.search("anything").unembedded == 2)
    installation.kill("projector")
    say(cortex, {"id": "later", "text": "Another physician."})
    installation.start("projector")
    assert (found(cortex, "surgeon")[0], found(cortex, "another")[0]) == (str(len(notes) + 1), "later")
    assert found(cortex, "automobile") == ["0"]
    endpoint.status = lambda _: 200
    eventually(lambda: not cortex.search("anything").unembedded)
    assert found(cortex, "physician")[:2] == ["later", str(len(notes) + 1)]
    assert endpoint.embedded[new].count(notes[0]) == 1
    sizes = installation.sql(f"SELECT vector_dims(embedding) {_OWN_VECTORS}", [cortex.name])
    assert sizes == [(DIMENSIONS[new],)] * (len(notes) + 3)


def test_the_index_of_a_large_cortex_finds_the_nearest_text_and_keeps_to_the_past(using, installation):
    cortex, positions = using("wide-2"), []
    for batch in range(6):
        names = [f"Memo {batch}-{number}" for number in range(INDEXED_FROM // 4 + 1 if batch < 4 else 1)]
        say(cortex, *({"id": name, "text": name} for name in names))
        positions.append(cortex.position)
    embed(cortex, SURGEON)
    indexed = "SELECT 1 FROM aura.spaces WHERE cortex = %s AND indexed"
    eventually(lambda: installation.sql(indexed, [cortex.name]))
    for batch in (0, 4):  # few enough for an exact scan, and too many
        options = {"without": ["words"], "known_at": positions[batch]}
        assert found(cortex, f"Memo {batch}-0", **options)[0] == f"Memo {batch}-0"
        assert f"Memo {batch + 1}-0" not in found(cortex, f"Memo {batch + 1}-0", **options)
