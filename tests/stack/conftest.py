import pytest

from tests.harness.installation import installed
from tests.harness.peers import Receiver, ScriptedModel, serving


@pytest.fixture(scope="session")
def model():
    scripted = ScriptedModel()
    with serving(scripted.answer) as url:
        scripted.url = f"{url}/v1"
        yield scripted


def with_model(folder, model):
    settings = {"AURA_VIEW_TOKENS": "1500", "AURA_MCP_ORIGINS": "https://agents.example"}
    return installed(folder, AURA_MODEL="scripted", AURA_MODEL_URL=model.url, **settings)


@pytest.fixture(scope="session")
def stack(tmp_path_factory, model):
    with with_model(tmp_path_factory.mktemp("stack"), model) as installation:
        yield installation


@pytest.fixture(scope="session")
def small_stack(tmp_path_factory, model):
    """Stands in for `stack` in modules that replay the log often, so that they do not replay the others'."""
    with with_model(tmp_path_factory.mktemp("small"), model) as installation:
        yield installation


@pytest.fixture
def cortex(stack):
    with stack.cortex() as made:
        yield made


@pytest.fixture
def http(stack, cortex):
    with stack.http(cortex) as client:
        yield client


@pytest.fixture
def receiver():
    made = Receiver()
    with serving(made.answer) as made.url:
        yield made


@pytest.fixture(autouse=True)
def no_documents_after(model):
    yield
    model.forget_documents()
