"""Ports on the loopback interface, where all of the embedded stack listens unless it serves a team."""

import socket
from collections import deque
from contextlib import suppress

LOOPBACK = "127.0.0.1"

# Ports are chosen before their servers bind them, so the system might offer the same one twice.
_recently_given: deque[int] = deque(maxlen=64)


def free_port(preferred: int | None = None) -> int:
    """`preferred` if nothing listens on it, otherwise any free port."""
    port = 0
    if preferred:
        with suppress(OSError, OverflowError):
            port = bind(preferred)
    if not port:
        while (port := bind(0)) in _recently_given:
            pass
    _recently_given.append(port)
    return port


def bind(port: int, host: str = LOOPBACK) -> int:
    """Binds and lets go, and returns the port that it got."""
    with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
        # As the servers do: connections lingering from the last run do not make a port taken.
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        probe.bind((host, port))
        return int(probe.getsockname()[1])
