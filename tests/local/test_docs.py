"""The README's and the docs' examples, run in order as a new user would."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from aura_services.cli.main import with_examples
from tests.harness.installation import aura
from tests.harness.peers import ScriptedModel, serving
from tests.harness.servers import PROJECT

# mind.md comes last, since it is for a stack with no model.
PAGES = [
    PROJECT / "README.md",
    *sorted((PROJECT / "docs").glob("*.md"), key=lambda each: each.stem == "mind"),
]


def blocks(page):
    return re.findall(r"^```(sh|python|sh template)\n(.*?)^```", page.read_text(), re.M | re.S)


def test_the_examples_run(tmp_path):
    for name, target in ((".venv", sys.prefix), ("examples", PROJECT / "examples")):
        (tmp_path / name).symlink_to(target)
    model = ScriptedModel()
    model.script(
        None,
        lambda call: (
            {"claims": []} if "claims" in call.schema["properties"] else {"evidence": ["e1"], "answer": ""}
        ),
    )
    with serving(model.answer) as url:
        env = {
            "AURA_HOME": str(tmp_path / "home"),
            "AURA_PORT": "0",
            "AURA_MODEL": "scripted",
            "AURA_MODEL_URL": f"{url}/v1",
            "AURA_EMBEDDER": "none",
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        }
        try:
            for page in PAGES:
                if page.stem == "mind":
                    aura("cortex", "set", "default", "--daily-ticks", "0", env=env)
                for kind, text in blocks(page):
                    if runner := {"sh": ["bash", "-euc"], "python": [sys.executable, "-c"]}.get(kind):
                        done = subprocess.run(
                            [*runner, text],
                            env=os.environ | env,
                            cwd=tmp_path,
                            capture_output=True,
                            text=True,
                        )
                        assert done.returncode == 0, f"{page.name}:\n{text}\n{done.stdout}{done.stderr}"
        finally:
            aura("down", env=env)


def test_the_templates_parse():
    commands = with_examples().commands
    lines = [
        line
        for page in PAGES
        for kind, text in blocks(page)
        if kind == "sh template"
        for line in text.splitlines()
    ]
    lines = [re.sub(r"^AURA_TOKEN=\$\(.*?\) ", "", line) for line in lines]
    calls = [words for line in lines if (words := shlex.split(line, comments=True))[0] == "aura"]
    assert calls
    for _, name, *arguments in calls:
        if name != "--version":
            commands[name].make_context(name, arguments)


def test_each_link_leads_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                assert anchor in {
                    re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings
                }, f"{page.name}: {anchor}"
