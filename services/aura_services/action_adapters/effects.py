"""One try at an effect: bounded in time, never raising, and with no secret in what it reports."""

import asyncio
from dataclasses import replace
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from aura.adapters import Effect, Outcome
from aura.adapters.base import MOST_REPLY_CHARACTERS
from aura.adapters.registry import adapter_named
from aura.adapters.secrets import MissingSecret, Vault
from aura.api import Action
from aura.commands import enclosures
from aura.core import Core
from aura.domain.events.charter import Operation
from aura.errors import Invalid
from aura.language.text import clean, shortened
from aura.log.layout import OUTSIDE


async def perform(
    core: Core, secrets: Path | None, cortex: str, action: Action, operation: Operation
) -> Outcome:
    try:
        adapter = adapter_named(operation.adapter).model_validate(operation.settings)
    except (Invalid, ValidationError):
        return Outcome(
            "failed", f"the adapter {operation.adapter} is not installed here, or refuses its settings"
        )

    outside = await core.broker.beside(OUTSIDE)

    async def request(subject: str, body: bytes) -> bytes:
        return (await outside.client.request(subject, body, timeout=2 * operation.timeout_seconds)).data

    vault = Vault(secrets, cortex)
    effect = Effect(
        action.id,
        cortex,
        action.operation,
        action.arguments or {},
        action.reason or "",
        action.premises,
        action.digest,
        vault.get,
        request,
        partial(enclosures.load, core, cortex, action.arguments or {}),
    )
    try:
        async with asyncio.timeout(operation.timeout_seconds):
            outcome = await adapter.run(effect)
        if not isinstance(outcome, Outcome) or outcome.state not in ("succeeded", "failed", "unknown"):
            raise TypeError("`run` did not return an Outcome")
    except MissingSecret as missing:
        outcome = Outcome("failed", str(missing))
    except TimeoutError:
        outcome = Outcome(
            "unknown", f"no answer came in {operation.timeout_seconds:g} s", passing=not adapter.read_only
        )
    except Exception as error:
        outcome = Outcome("unknown", f"the adapter raised {type(error).__name__}", str(error))
    summary, reply = (
        shortened(clean(vault.scrubbed(str(each))).strip(), MOST_REPLY_CHARACTERS)
        for each in (outcome.summary, outcome.reply)
    )
    state = "failed" if adapter.read_only and outcome.state == "unknown" else outcome.state
    return replace(outcome, state=state, summary=summary, reply=reply)
