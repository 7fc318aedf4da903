import time

import pytest

from aura_services.embedded.supervisor import Supervisor


@pytest.fixture
def supervisor():
    with Supervisor() as running:
        yield running


@pytest.fixture
def until():
    def wait(condition, meanwhile=lambda: None):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, "the condition never came true"
            meanwhile()
            time.sleep(0.02)

    return wait


@pytest.fixture
def gone():
    import psutil

    def is_gone(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return is_gone
