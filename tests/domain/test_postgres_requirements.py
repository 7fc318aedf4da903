import pytest

from aura.store.server import ServerFacts, unfitness

FIT = ServerFacts(version=16, pgvector="0.8.0", search_path="aura,public", backend=7)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 15}, "needs 16 or newer"),
        ({"pgvector": None}, "no pgvector"),
        ({"pgvector": "0.7.4"}, "needs pgvector 0.8"),
        ({"search_path": '"$user", public'}, "pooler"),
        ({"backend": 8}, "pooler"),
    ],
)
def test_an_unfit_server_is_refused_with_the_cause(change, cause):
    assert cause in unfitness(FIT._replace(**change), greeted_by=7)


@pytest.mark.parametrize("change", [{}, {"version": 18, "pgvector": "0.10.1"}, {"pgvector": "1.0"}])
def test_a_newer_server_will_do(change):
    assert unfitness(FIT._replace(**change), greeted_by=7) is None
