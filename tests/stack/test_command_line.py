import json
import shlex
import tomllib

from aura_services.cli.main import commands_under, with_examples
from tests.harness.installation import aura
from tests.harness.servers import PROJECT

SERVERS = ("serve", "mcp")  # which print no answer


def test_each_command_has_json_and_examples_that_parse():
    for name, command in commands_under(with_examples()):
        if command.hidden:
            continue
        assert name in SERVERS or any("--json" in each.opts for each in command.params), name
        examples = [shlex.split(line) for line in (command.epilog or "").split("\n")[2:]]
        assert examples and command.help, name
        for words in examples:
            assert words[: 1 + len(name.split())] == ["aura", *name.split()]
            command.make_context(name, words[1 + len(name.split()) :])


def test_the_version_is_the_projects():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    assert aura("--version", env={}).stdout == f"aura {project['version']}\n"


def test_the_shell_completes_commands():
    asked = {"_AURA_COMPLETE": "complete_bash", "COMP_WORDS": "aura doc", "COMP_CWORD": "1"}
    assert aura(env=asked).stdout.split() == ["doctor", "documents"]


def test_doctor_names_what_is_missing_and_how_to_mend_it(stack, cortex, tmp_path):
    def faults(done):
        report = json.loads(done.stdout)
        assert done.returncode == (not report["ok"])
        return {each["name"]: each["mend"] for each in report["items"] if each["state"] == "fault"}

    def doctor(**env):
        return faults(aura("doctor", "--json", env={"AURA_MODEL": "none", **env}, check=False))

    assert "aura up" in doctor(AURA_HOME=str(tmp_path))["stack"]
    assert "AURA_TOKEN" in doctor(AURA_URL=stack.url, AURA_TOKEN="wrong")["gateway"]
    assert "settings" in doctor(AURA_PORT="many")
    assert (
        doctor(AURA_URL=stack.url, AURA_TOKEN=cortex.create_token("reader").token, AURA_CORTEX=cortex.name)
        == {}
    )


def test_an_error_is_json_too(stack, cortex):
    done = stack.cli("claim", "clm_none", "--json", cortex=cortex, check=False)
    assert (done.returncode, json.loads(done.stdout)["status"]) == (1, 404)
    done = stack.cli("belief", "--json", check=False)
    assert (done.returncode, json.loads(done.stdout)["status"]) == (2, 422)


def test_no_link_is_made_that_cannot_work(stack):
    assert "no cortex nope" in stack.cli("console", "Anna", "--cortex", "nope", check=False).stderr
    assert stack.cli("console", "Anna", "--role", "producer", check=False).returncode == 2
