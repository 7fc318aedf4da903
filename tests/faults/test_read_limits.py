"""No read can hurt another."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import psycopg
import pytest

from tests.harness.installation import installed
from tests.harness.phrases import believed, eventually, state


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with installed(tmp_path_factory.mktemp("limits"), ["projector", "gateway"], nodes=1) as own:
        yield own


@contextmanager
def suggestions_blocked(stack):
    with psycopg.connect(stack.postgres_url, user="aura", password=stack.root.postgres_password) as holder:
        holder.execute("LOCK TABLE aura.doubtful_links")
        yield lambda: stack.sql("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'relation'")[0][0]


def test_slow_reads_take_half_the_pool_and_stop_when_their_clients_leave(stack):
    def abandon(_):
        with stack.http(greedy) as http, pytest.raises(httpx.ReadTimeout):
            http.get("/suggestions", timeout=4)

    with stack.cortex() as greedy, stack.cortex() as other:
        state(other, "crm", "Lease", "rent", "5")
        believed(other, "Lease", "rent")
        with suggestions_blocked(stack) as blocked, ThreadPoolExecutor(12) as threads:
            left = threads.map(abandon, range(12))
            eventually(lambda: blocked() >= 4)
            assert (believed(other, "Lease", "rent"), blocked()) == (("held", ["5"]), 4)
            list(left)
            eventually(lambda: blocked() == 0, seconds=10)  # well before their deadline
        assert list(greedy.suggestions()) == []


def test_with_postgres_frozen_reads_and_metrics_answer_503_and_then_recover(stack):
    stack.kill("gateway")
    stack.start("gateway", AURA_READ_SECONDS="2")
    with stack.cortex() as cortex, stack.http(cortex) as http, ThreadPoolExecutor(4) as threads:
        state(cortex, "crm", "Lease", "rent", "5")
        believed(cortex, "Lease", "rent")
        backends = [
            pid
            for (pid,) in stack.sql(
                "SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid() AND usename <> 'aura'"
            )
        ]
        frozen = [stack.servers.pids()["postgres"], *backends]
        try:
            for pid in frozen:
                os.kill(pid, signal.SIGSTOP)
            paths = [
                "/belief?subject=Lease&predicate=rent&after=head",
                "/register",
                f"{stack.url}/metrics",
                f"{stack.url}/healthz",
            ]
            replies = list(threads.map(http.get, paths))
        finally:
            for pid in frozen:
                os.kill(pid, signal.SIGCONT)
        assert [each.status_code for each in replies] == [503] * 4
        assert "stopped after 2 s" in replies[0].json()["detail"]
        eventually(lambda: http.get(paths[0]).status_code == 200)


def test_with_no_model_a_question_across_contracts_points_to_the_register(stack):
    with stack.cortex() as cortex:
        state(cortex, "crm", "Lease 17", "rent", "2400")
        across, one = (
            cortex.ask(each) for each in ("Which rents are high?", "What is the rent of Lease 17?")
        )
    assert (across.partial, "aura register" in across.notices[-1], one.notices) == (True, True, [])
