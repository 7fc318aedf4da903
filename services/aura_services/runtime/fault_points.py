"""Named points at which a fault test can have a service die.
AURA_FAULT=point:3 kills it on the third pass.
"""

import os
import signal
from collections import Counter
from typing import Literal

Point = Literal[
    "before_authorized",
    "after_reserved",
    "after_authorized",
    "before_started",
    "after_started",
    "after_effect",
    "after_outcome",
    "after_letter",
    "after_move_step",
    "after_keys_copied",
    "after_commit_copied",
    "after_signals_taken",
    "after_keys_destroyed",
]

_WANTED = os.environ.get("AURA_FAULT")
_passes = Counter[str]()


def fault_point(name: Point) -> None:
    if _WANTED:
        _passes[name] += 1
        if f"{name}:{_passes[name]}" == _WANTED:
            os.kill(os.getpid(), signal.SIGKILL)
