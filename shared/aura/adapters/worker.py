"""A NATS request to the user's own worker, on `aura.workers.<cortex>.<operation>`."""

import json

from nats.errors import MaxPayloadError, NoRespondersError

from aura.adapters.base import Adapter, Effect, Outcome


class Worker(Adapter):
    """The subject is no setting: the service may publish to much that an operation must not reach."""

    async def run(self, effect: Effect) -> Outcome:
        subject = f"aura.workers.{effect.cortex}.{effect.operation}"
        try:
            said = (await effect._request(subject, effect._body())).decode(errors="replace")
        except NoRespondersError:
            return Outcome("failed", f"no worker listens on {subject}", passing=True)
        except MaxPayloadError:
            return Outcome("failed", "the action is larger than a NATS message")
        try:
            done = json.loads(said)["ok"]
        except (ValueError, KeyError, TypeError):
            done = None
        if done is True:
            return Outcome("succeeded", "the worker did it", said)
        if done is False:
            return Outcome("failed", "the worker did not do it", said)
        return Outcome("unknown", 'the worker\'s answer has no "ok": true or false', said)
