"""The actions table."""

from psycopg.types.json import Jsonb

from aura.domain.actions.states import STATES, step_name
from aura.domain.events.actions import ActionProposed, ActionStep, LimitReserved
from aura.domain.events.charter import EffectsPaused, EffectsResumed, PolicySet
from aura.store.fold.batch import Batch, Stamp


async def action_proposed(batch: Batch, stamp: Stamp, event: ActionProposed) -> None:
    await batch.db.insert(
        "actions",
        cortex=stamp.cortex,
        position=stamp.position,
        touched=stamp.position,
        proposed_by=event.by,
        premises=list(event.premises),
        arguments=event.content and Jsonb(event.content.arguments),
        reason=event.content and event.content.reason,
        sources=list(event.sources),
        **event.model_dump(include={"id", "seen", "operation", "digest", "tick", "trace"}),
    )
    await batch.link(stamp, event.id, "rests_on", event.premises)
    await batch.link(stamp, event.id, "proposed_in", [event.tick])
    batch.acting.add(stamp.cortex)


async def action_stepped(batch: Batch, stamp: Stamp, event: ActionStep) -> None:
    await batch.db.run(
        """UPDATE actions SET state = coalesce(%s, state), touched = %s, expires_at = coalesce(%s,
           expires_at),
                              started_at = coalesce(%s, started_at) WHERE id = %s""",
        [
            step_name(event) if step_name(event) in STATES else None,
            stamp.position,
            getattr(event, "expires_at", None),
            stamp.recorded_at if step_name(event) == "started" else None,
            event.id,
        ],
    )
    details = {name: value for name, value in event.audit().items() if name not in ("id", "by")}
    await batch.remark(stamp, event.id, event, **details)
    batch.acting.add(stamp.cortex)


async def limit_reserved(batch: Batch, stamp: Stamp, event: LimitReserved) -> None:
    await batch.db.run(
        "UPDATE actions SET reserved = %s WHERE id = %s", [Jsonb(event.content.amounts), event.id]
    )


async def policy_set(batch: Batch, stamp: Stamp, event: PolicySet) -> None:
    await batch.db.insert("policies", cortex=stamp.cortex, position=stamp.position, cedar=event.content.cedar)
    await batch.recheck_actions(stamp)


async def effects_paused(batch: Batch, stamp: Stamp, event: EffectsPaused) -> None:
    await batch.db.insert("pauses", cortex=stamp.cortex)
    await batch.remark(stamp, "", event)


async def effects_resumed(batch: Batch, stamp: Stamp, event: EffectsResumed) -> None:
    await batch.db.run("DELETE FROM pauses WHERE cortex = %s", [stamp.cortex])
    batch.acting.add(stamp.cortex)
