"""The embedded NATS server."""

import socket
from pathlib import Path

from aura_services.embedded.child import Child
from aura_services.embedded.ports import LOOPBACK
from aura_services.embedded.programs import nats_server


def nats_child(config: Path, port: int, log: Path) -> Child:
    """`port` is the one that `config` names."""
    argv = [str(nats_server()), "--config", str(config.absolute()), "--addr", LOOPBACK]
    return Child("nats", argv, {}, log, ready=lambda: _greets(port))


def _greets(port: int) -> bool:
    try:
        with socket.create_connection((LOOPBACK, port), timeout=1) as connection:
            return connection.recv(4096).startswith(b"INFO ")
    except OSError:
        return False
