"""NATS cannot remove an acknowledged signal while its disk is full, and later neither delivers nor drops it.

Left in the queue, it would count as backlog for ever, and its text would be out of erasure's reach.
"""

from aura.commands.intake import Intake
from aura.core import Core
from aura.log.broker import Broker
from aura.log.layout import SIGNALS
from aura.log.streams import ingest_ack_floor
from aura_services.ingest.consumer import QueuedSignal, take_in


async def sweep(core: Core, queue: Broker, intake: Intake) -> bool:
    """Removes one such signal, and says whether there was one."""
    floor = (await ingest_ack_floor(queue))["stream_seq"]
    oldest = await queue.next(SIGNALS, "aura.signals.>")
    if not oldest or oldest.position > floor:
        return False
    # A repeat is harmless, and so no signal is deleted on the consumer's word alone.
    await take_in(core, intake, oldest.subject.split(".")[2], [QueuedSignal(oldest)], out_of_turn=True)
    await queue.delete(SIGNALS, oldest.position)
    return True
