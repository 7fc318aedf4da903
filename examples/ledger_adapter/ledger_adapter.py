"""An adapter that files each action in a folder. Install it beside the gateway and the action-adapters."""

import asyncio
import json
from pathlib import Path

from aura.adapters import Adapter, Effect, Outcome


class Ledger(Adapter):
    folder: Path  # each field is a setting of the operation

    async def run(self, effect: Effect) -> Outcome:
        # Named by the action's id, so a second try changes nothing: declare the operation idempotent.
        entry = self.folder / f"{effect.id}.json"
        try:
            await asyncio.to_thread(entry.write_text, json.dumps(effect.arguments))
        except FileNotFoundError:
            return Outcome("failed", "the folder does not exist")
        return Outcome("succeeded", f"filed as {entry.name}")
