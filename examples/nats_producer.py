"""Publish a signal and follow the audit stream, with nats-py alone.

eval "$(aura env)"; python examples/nats_producer.py
"""

import asyncio
import json
import os

import nats

CORTEX = os.environ.get("AURA_CORTEX", "default")


async def main() -> None:
    client = await nats.connect(os.environ["AURA_NATS_URL"])
    audit = await client.subscribe(f"aura.audit.{CORTEX}.>")
    signal = {"origin": "crm", "claims": [{"subject": "Lease 9", "predicate": "floor", "value": 3}]}
    await client.jetstream().publish(f"aura.signals.{CORTEX}", json.dumps(signal).encode())  # durable now
    while True:
        event = json.loads((await audit.next_msg(timeout=30)).data)
        print(event["type"], event["data"]["position"])
        if event["type"] in ("claim.asserted", "signal.rejected"):
            break
    await client.close()


asyncio.run(main())
