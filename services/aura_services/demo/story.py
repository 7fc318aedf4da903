"""One lease, from contract to action. Every line that it prints is read back from the running cortex."""

import os
import shlex
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from aura import Cortex, api
from aura.errors import Invalid, Unavailable
from aura.home import Home
from aura.language.text import canonical
from aura_services.cli import display
from aura_services.cli.options import console, say
from aura_services.cli.waiting import interpreted, until
from aura_services.demo import lease
from aura_services.demo.receiver import receiver
from aura_services.embedded import daemon

UTC = ZoneInfo("UTC")
STEP_SECONDS = 120


def run(keep: bool, quiet: bool) -> dict[str, Any]:
    if os.environ.get("AURA_MODEL") == "none":
        raise Invalid("the demo needs a model, and AURA_MODEL is 'none'; unset it to use the embedded one")
    if quiet:
        console().file = sys.stderr
    began = time.monotonic()
    with _own_stack(keep) as home, receiver() as (url, received):
        story = Story(home, received)
        story.tell(url)
        summary = story.summary() | {
            "seconds": round(time.monotonic() - began),
            "home": str(home.path) if keep else None,
        }
    say(
        f"\n{summary['ticks']} ticks and {summary['claims_from_model']} claims from {summary['model']}, "
        f"in {summary['seconds']} s."
    )
    return summary


@contextmanager
def _own_stack(keep: bool) -> Iterator[Home]:
    home = Home(Path(tempfile.mkdtemp(prefix="aura-demo-")))
    os.environ["AURA_HOME"] = str(home.path)
    os.environ.pop("AURA_PUBLIC_URL", None)  # it leads to the team's stack
    os.environ.setdefault("AURA_EMBEDDER", "none")  # the story needs none, and it is a download
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        say("Starting NATS, PostgreSQL, the model and six services. The first run downloads them.", "dim")
        if not daemon.detach():
            raise Unavailable("the demo's stack did not start")
        yield home
    finally:
        if keep and home.is_up():
            say(
                f"\nIt is still up: export AURA_HOME={shlex.quote(str(home.path))}, look around, "
                "then `aura down`."
            )
        else:
            daemon.stop(home)
            shutil.rmtree(home.path, ignore_errors=True)


class Story:
    def __init__(self, home: Home, received: dict[str, Any]) -> None:
        self._home = home
        self._received = received
        client = home.running().client
        self._url = client["AURA_URL"]
        self._cortex = Cortex(url=self._url, token=client["AURA_TOKEN"])
        self._chapters = 0
        self._ticks_told = 0

    def _chapter(self, title: str) -> None:
        self._chapters += 1
        say(f"\n{self._chapters}. {title}", "bold")

    def tell(self, receiver_url: str) -> None:
        cortex, running = self._cortex, self._home.running()
        say(f"Model: {running.model}. {running.notice}", "dim")
        cortex.configure(identity=lease.IDENTITY)
        cortex.load_predicates("contracts")

        self._chapter(
            "A lease arrives. The model reads what it is, and then each predicate of the vocabulary"
        )
        self._send(lease.CONTRACT)
        self._read(lease.CONTRACT)
        before_addendum = cortex.view(after="head").position

        self._chapter("An addendum arrives late and applies backwards. The tick-runner is killed as it reads")
        self._send(lease.ADDENDUM)
        self._kill_tick_runner(before_addendum)
        self._read(lease.ADDENDUM)

        self._chapter("What was the rent on 15 February? And what did we think before the addendum came?")
        for title, known_at in (
            ("As known now:", None),
            (f"As known then, at position {before_addendum}:", before_addendum),
        ):
            say(title)
            display.belief(cortex.belief(lease.LEASE, "rent", valid_at="2026-02-15", known_at=known_at), UTC)

        self._chapter("The CRM disagrees. Its record is structured, so no model is called")
        cortex.send(**lease.CRM_RECORD)
        for stretch in cortex.timeline(lease.LEASE, "rent"):
            display.stretch(stretch, UTC)
        contradictions = list(cortex.contradictions(state="open"))
        for contradiction in contradictions:
            display.contradiction(contradiction, UTC)
        if not contradictions:
            say("No contradiction opened: the model had read no rent for the CRM to disagree with.", "yellow")

        self._chapter("The manager wants it cleared up. Policy lets a letter out only when a person approves")
        cortex.declare_operation(
            lease.OPERATION,
            adapter="webhook",
            url=receiver_url,
            idempotent=True,
            schema=lease.OPERATION_SCHEMA,
            description="Send the landlord a question.",
        )
        cortex.set_policy(lease.POLICY)
        self._send(lease.REQUEST)
        self._read(lease.REQUEST)
        action = self._deliver(self._waiting_action())

        self._chapter("Why was that letter sent?")
        display.provenance(cortex.why(action), down=True)

    def _send(self, document: dict[str, Any]) -> None:
        self._cortex.send(**document)
        say(document["text"].replace("\n\n", "\n").strip(), "cyan")

    def _read(self, document: dict[str, Any]) -> None:
        with console().status("the model is reading"):
            found = interpreted(self._cortex, document["id"])
        if found.status == "parked":
            say(f"The model could not read it, so it is parked: {found.cause}", "yellow")
        ticks = list(self._cortex.ticks())
        for tick in ticks[self._ticks_told :]:
            say(
                f"A tick of {tick.usage['seconds']:.0f} s, in {tick.usage['calls']} calls. "
                f"Proposals accepted: {len(tick.accepted)}, "
                f"refused: {len(tick.refusals or ())}."
            )
            display.refusals(tick.refusals or ())
        for claim in found.claims:
            display.claim(self._cortex.claim(claim), UTC, "  ")
        self._ticks_told = len(ticks)

    def _kill_tick_runner(self, since: int) -> None:
        def began() -> bool:
            return any(entry.name == "tick.attempted" for entry in self._cortex.audit(since=since))

        until(began, "the tick to begin", STEP_SECONDS)
        pid = self._home.running().processes["tick-runner"]
        os.kill(pid, signal.SIGKILL)
        say(f"kill -9 {pid}. The signal is {self._cortex.signal(lease.ADDENDUM['id']).status}.", "red")
        again = until(
            lambda: {self._home.running().processes.get("tick-runner")} - {pid, None},
            "a restart",
            STEP_SECONDS,
        )
        say(f"Process {again.pop()} takes the work up from the log.")

    def _person(self, name: str) -> Cortex:
        return Cortex(url=self._url, token=self._cortex.create_token("operator", name=name).token)

    def _reaches(self, action: str, *passing: str) -> api.Action:
        def settled() -> api.Action | None:
            found = self._cortex.action(action, after="head")
            return None if found.state in passing else found

        return until(settled, "the action to move on", STEP_SECONDS)

    def _waiting_action(self) -> api.Action:
        cortex = self._cortex
        premises = [claim.id for side in cortex.belief(lease.LEASE, "rent").values for claim in side.claims]
        proposed = [self._reaches(each.id, "proposed") for each in cortex.actions()]
        for each in proposed:
            say("The model proposed:")
            display.action(each, UTC)
            if each.state == "awaiting_approval" and set(each.premises) & set(premises):
                return each
            if each.state == "awaiting_approval":
                cortex.reject(each.id, "It does not rest on the rent.")
                say("It does not rest on the rent, so it is rejected.", "yellow")
        say(
            f"The model proposed no {'usable ' if proposed else ''}action, "
            "so the demo proposes one as the operator.",
            "yellow",
        )
        with self._person("operator") as operator:
            question = {"question": f"Which rent applies under {lease.LEASE} from April?"}
            written = operator.propose(lease.OPERATION, question, "The records disagree.", premises=premises)
        action = self._reaches(str(written.id), "proposed")
        display.action(action, UTC)
        return action

    def _deliver(self, action: api.Action) -> str:
        say(f"Letters at the receiver so far: {len(self._received)}. The manager approves.")
        with self._person("manager") as manager:
            manager.approve(action.id, action.digest)
        done = self._reaches(action.id, "awaiting_approval", "authorized", "started")
        say(
            " → ".join(step.event.removeprefix("action.") for step in done.steps),
            "green" if done.state == "succeeded" else "red",
        )
        for letter in self._received.values():
            say(f"The receiver got {canonical(letter['arguments'])}")
        for outcome in self._cortex.signals():
            if action.id in outcome.id:
                say(f"The outcome returns as a signal: “{outcome.text}”", "cyan")
                self._read({"id": outcome.id})
        return action.id

    def summary(self) -> dict[str, Any]:
        cortex = self._cortex
        ticks = list(cortex.ticks(after="head"))
        claims = {each for tick in ticks for each in tick.accepted if each.startswith("clm_")}
        return {
            "model": self._home.running().model,
            "ticks": len(ticks),
            "claims_from_model": len(claims),
            "contradictions": len(list(cortex.contradictions())),
            "actions": dict(Counter(action.state for action in cortex.actions())),
        }
