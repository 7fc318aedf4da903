"""An agent with its own loop: take a view, think, commit. Start the stack with AURA_MODEL=none."""

import os
import re

from aura import Cortex, CortexError


def think(view: str) -> list[dict[str, str]]:
    """Your model goes here. This stand-in notes each question that it is shown."""
    return [{"kind": "question", "text": each} for each in re.findall(r"[A-Z][\w ,]*\?", view)]


with Cortex(os.environ.get("AURA_CORTEX", "default")) as cortex:
    cortex.send(origin="tenant", text="We have moved in. Who holds the spare keys?")
    # A long-lived agent runs this for each commit of `cortex.subscribe()`.
    while any(cortex.signals(status="waiting")):
        view = cortex.view(budget=2000)
        try:
            result = cortex.commit_tick(view.view, think(view.text))
        except CortexError as error:
            if error.status != 409:  # another tick came first
                raise
        else:
            print(f"accepted {len(result.accepted)}, refused {len(result.rejected)}")
    for item in cortex.items(kind="question"):
        print(item.text)
