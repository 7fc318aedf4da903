"""How much memory a model can count on."""

from contextlib import suppress
from pathlib import Path

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def available_bytes() -> int:
    import psutil

    bounds = [int(psutil.virtual_memory().available)]
    # Inside a container, psutil reports the host's memory.
    for limit in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            bounds.append(int(Path(limit).read_text()))
    return min(bounds)
