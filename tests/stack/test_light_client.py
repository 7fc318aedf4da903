"""The client's own wheel and the Node example, each installed apart from the project."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

from tests.harness.peers import serving
from tests.harness.phrases import believed, eventually, state
from tests.harness.servers import PROJECT

AGENT = PROJECT / "examples" / "langchain_agent"
USES_LOCAL_FILES = """
from aura import AsyncCortex, Cortex
with Cortex("{}") as cortex:
    cortex.load_predicates("contracts")
    print(cortex.ingest("note.txt", interpret=False).new)
"""


def run(*command, cwd=None, **env):
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, env=inherited | env, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def agents_model(request, _headers):
    """Records the user's word, looks the belief up, and repeats what it is told."""
    about = {"subject": "Lease 9", "predicate": "floor"}
    calls = [("remember", about | {"value": "4"}), ("look_up", about)]
    results = [each["content"] for each in request["messages"] if each["role"] == "tool"]
    if len(results) < len(calls):
        name, arguments = calls[len(results)]
        call = {
            "id": name,
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(arguments)},
        }
        message = {"role": "assistant", "content": None, "tool_calls": [call]}
    else:
        message = {"role": "assistant", "content": results[-1]}
    return 200, {
        "id": "x",
        "model": "m",
        "choices": [{"index": 0, "finish_reason": "stop", "message": message}],
    }


def test_the_wheel_needs_two_packages_and_works_beside_langchain(stack, cortex, tmp_path):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, PROJECT / "client")
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        (metadata,) = (archive.read(each).decode() for each in archive.namelist() if "METADATA" in each)
    needs = [line.split()[1] for line in metadata.splitlines() if line.startswith("Requires-Dist")]
    assert needs == ["httpx", "pydantic>=2.9"]

    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    python, pins = tmp_path / "venv/bin/python", PROJECT / "tests/harness/langchain_constraints.txt"
    install = (sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", "-c", pins)
    env = {"AURA_URL": stack.url, "AURA_TOKEN": stack.root.admin_token, "AURA_CORTEX": cortex.name}
    run(*install, wheel)
    (tmp_path / "note.txt").write_text("The keys are with the porter.")
    assert run(python, "-c", USES_LOCAL_FILES.format(cortex.name), cwd=tmp_path, **env) == "1\n"

    run(*install, wheel, "langchain-mcp-adapters", "-r", AGENT / "requirements.txt")
    cortex.declare_predicate("floor", "one")
    state(cortex, "contract", "Lease 9", "floor", "3")
    with serving(agents_model) as url:
        env |= {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": "unused", "no_proxy": "127.0.0.1"}
        said = run(python, AGENT / "agent.py", "openai:scripted", "Lease 9 is on floor 4.", **env)
    assert said == "disputed: 3 (says contract); 4 (says chat:user)\n"


def test_node_publishes_a_signal_and_follows_the_audit(stack, cortex, tmp_path):
    folder, heard = shutil.copytree(PROJECT / "examples" / "node", tmp_path / "node"), tmp_path / "heard"
    run("npm", "install", "--no-audit", "--no-fund", "--ignore-scripts", cwd=folder)
    env = {"AURA_NATS_URL": stack.client_nats_url, "AURA_CORTEX": cortex.name}
    with heard.open("w") as output:
        subscriber = subprocess.Popen(["node", folder / "subscriber.js"], env=os.environ | env, stdout=output)
    try:
        assert run("node", folder / "producer.js", **env) == "stored durably\n"
        eventually(lambda: "claim.asserted" in heard.read_text() or subscriber.poll() is not None)
        assert subscriber.poll() is None
    finally:
        subscriber.terminate()
        subscriber.wait()
    assert believed(cortex, "Lease 9", "floor", after="head") == ("held", ["3"])
