"""Looks for what is missing or stuck, and says how to mend it. It changes and downloads nothing."""

import asyncio
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, Literal, NamedTuple

from aura import Cortex, CortexError
from aura.api import Status
from aura.errors import AuraError
from aura.home import Home
from aura.settings import SERVICES, Settings
from aura_services.embedded.cache import cache_dir
from aura_services.embedded.conda import installed_prefix
from aura_services.embedded.memory import available_bytes
from aura_services.embedded.programs import POSTGRES, nats_at_hand

GIB = 2**30
LEAST_DISK_BYTES, MODEL_DISK_BYTES, MODEL_MEMORY_BYTES = GIB, 6 * GIB, 3 * GIB
MUCH_LAG = 1000
READING_SECONDS = 120


class Finding(NamedTuple):
    name: str
    state: Literal["ok", "note", "fault"]
    detail: str
    mend: str | None = None


def findings(cortex: str) -> Iterator[Finding]:
    try:
        settings = Settings.from_environment()
        if settings.model not in ("local", "none"):
            settings.require_endpoint()
    except AuraError as error:
        yield Finding("settings", "fault", error.detail, "Change or unset that variable.")
        return
    yield Finding("settings", "ok", "the AURA_ variables can be read")
    if not os.environ.get("AURA_URL"):
        yield from _machine(settings)
        yield from _stack(Home())
    yield from _hosted_model(settings)
    if os.environ.get("AURA_URL") or Home().is_up():
        yield from _gateway(cortex)


def _folder(name: str, variable: str, path: Path, needed: int) -> Finding:
    nearest = next(each for each in (path, *path.parents) if each.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        return Finding(
            name, "fault", f"cannot write to {path}", f"Set {variable} to a folder that you can write to."
        )
    free = shutil.disk_usage(nearest).free
    detail = f"{path} has {free / GIB:.1f} GiB free"
    if free < needed:
        return Finding(
            name, "fault", detail, f"Free {needed // GIB} GiB, or set {variable} to a larger disk."
        )
    return Finding(name, "ok", detail)


def _machine(settings: Settings) -> Iterator[Finding]:
    if sys.platform != "linux":
        yield Finding("system", "note", f"{sys.platform} is untested", "Use Linux, or the containers.")
    first_model = settings.model == "local" and not installed_prefix("ollama")
    yield _folder("home", "AURA_HOME", settings.home, LEAST_DISK_BYTES)
    yield _folder("cache", "AURA_CACHE", cache_dir(), MODEL_DISK_BYTES if first_model else 0)
    if first_model and (memory := available_bytes()) < MODEL_MEMORY_BYTES:
        detail = f"{memory / GIB:.1f} GiB is too little for the embedded model"
        yield Finding("memory", "fault", detail, "Name another with AURA_MODEL and AURA_MODEL_URL.")
    try:
        programs = {"nats-server": nats_at_hand(), "PostgreSQL": installed_prefix(POSTGRES)}
    except AuraError as error:
        yield Finding("programs", "fault", error.detail, "Unset AURA_NATS_SERVER, and `aura up` fetches one.")
        return
    if missing := [name for name, path in programs.items() if not path]:
        yield Finding("programs", "note", f"not fetched yet: {', '.join(missing)}", "`aura up` fetches them.")
    else:
        yield Finding("programs", "ok", "nats-server and PostgreSQL are at hand")


def _stack(home: Home) -> Iterator[Finding]:
    if not home.is_up():
        yield Finding("stack", "fault", f"nothing is running in {home.path}", "Run `aura up --detach`.")
        return
    state = home.last_state()
    for name in sorted({*SERVICES, "nats", "postgres"} - state.processes.keys()):
        yield Finding(
            name, "fault", "it is not running", f"Read {home.logs / name}.log; it restarts by itself."
        )
    yield Finding("stack", "ok", f"{len(state.processes)} processes; model: {state.model}")
    if state.notice:
        yield Finding("model", "note", state.notice)


def _hosted_model(settings: Settings) -> Iterator[Finding]:
    """The one that this shell names, or else the running stack's. The embedded one is checked at start."""
    if settings.model not in ("local", "none"):
        yield _reading(settings)
    elif not os.environ.get("AURA_URL") and Home().is_up():
        state = Home().last_state()
        if "model_url" in state.services and state.services.get("model") == state.model != "none":
            given: dict[str, Any] = {k: v for k, v in state.services.items() if k in Settings.model_fields}
            found = _reading(stacks := Settings(**given))
            if "AURA_MODEL_KEY" in found.detail and not (stacks.model_key or stacks.model_key_file):
                mend = "Run `aura doctor` with the AURA_MODEL_KEY that `aura up` had."
                found = Finding("model", "note", "it was not tried, since this shell has no key", mend)
            yield found


def _reading(settings: Settings) -> Finding:
    # Imported here: the openai package is slow to load.
    from aura.llm.calls import BadReply, Outage
    from aura.llm.conversation import Conversation
    from aura.llm.endpoint import Endpoint
    from aura.llm.trial import SENTENCE, finds_the_fact

    patience = min(settings.model_timeout_seconds, READING_SECONDS)
    conversation = Conversation(Endpoint(settings.model_copy(update={"model_timeout_seconds": patience})))
    try:
        with redirect_stdout(sys.stderr):  # the log of what the endpoint refuses must stay out of --json
            found = asyncio.run(finds_the_fact(conversation, settings.model_profile == "small"))
    except (Outage, BadReply) as failure:
        advice = str(failure).partition("; check ")[2] or "AURA_MODEL_URL and AURA_MODEL"
        return Finding("model", "fault", f"a test reading failed: {failure}", f"Check {advice}.")
    if not found:
        detail = f"{settings.model} answered, but found no fact in {SENTENCE!r}"
        return Finding("model", "note", detail, "Use a larger model, or set AURA_MODEL_PROFILE=small.")
    usage = conversation.usage
    cost = f"{usage.seconds:.1f} s and {usage.prompt_tokens + usage.completion_tokens} tokens"
    return Finding("model", "ok", f"{settings.model} read a test sentence correctly, in {cost}")


def _missing(cortex: Cortex, others: list[str]) -> Finding:
    choice = f", or name one of: {', '.join(others[:10])}" if others else ""
    try:
        cortex.describe()
    except CortexError as error:
        if error.code == "cortex_moved":
            return Finding("cortex", "fault", error.detail, f"Point AURA_URL at that installation{choice}.")
    mend = f"Run `aura cortex set {cortex.name}`{choice}."
    return Finding("cortex", "fault", f"{cortex.name} does not exist, or is not this token's", mend)


def _gateway(name: str) -> Iterator[Finding]:
    try:
        with Cortex(name) as cortex:
            holder = cortex.whoami()
            yield Finding("gateway", "ok", f"it knows you as {holder.name}, of role {holder.role}")
            if name not in holder.cortexes:
                yield _missing(cortex, holder.cortexes)
            elif holder.role != "producer":
                for notice in cortex.search("doctor", k=1).notices:
                    yield Finding("search", "note", notice, "Check AURA_EMBEDDER and AURA_RERANKER, or wait.")
            yield from _work(cortex.status())
    except CortexError as error:
        if error.status != 403:
            mend = "Check AURA_TOKEN." if error.status == 401 else "Check AURA_URL, and the services' logs."
            yield Finding("gateway", "fault", error.detail, mend)


def _work(status: Status) -> Iterator[Finding]:
    for partition, cause in status.stopped.items():
        yield Finding("projector", "fault", f"partition {partition} stopped: {cause}", "Run `aura verify`.")
    if status.lag > MUCH_LAG:
        yield Finding("projector", "note", f"it is {status.lag} positions behind", "Wait, or add a replica.")
    if status.quarantined:
        yield Finding(
            "log", "note", f"{status.quarantined} messages are quarantined", "`aura verify` lists them."
        )
    for each in status.cortexes:
        own = f"--cortex {each.name}"
        if each.paused:
            yield Finding(
                each.name, "fault", f"it does not tick: {each.paused}", "It goes on once that is mended."
            )
        if each.reading and (each.reading.days or 0) > 1:
            detail = f"its daily budget spreads the backlog over about {each.reading.days} days"
            yield Finding(
                each.name, "note", detail, "Raise --daily-ticks and --daily-tokens of `aura cortex set`."
            )
        if each.refused:
            mend = f"See `aura refusals {own}`; then add the fact yourself, or `aura dismiss ID`."
            yield Finding(each.name, "note", f"{each.refused} readings were refused", mend)
        if each.parked:
            mend = f"See `aura signals --status parked {own}`, then `aura retry ID`."
            yield Finding(each.name, "note", f"{each.parked} signals are parked", mend)
        if each.effects_paused:
            yield Finding(each.name, "note", "its effects are paused", f"Run `aura resume {own}`.")
