"""Asks a service on this machine how it is."""

from http.client import HTTPConnection, HTTPException

HEALTHY = "/healthz"  # its work is moving
READY = "/readyz"  # it has started, and reaches NATS


def answers(port: int, path: str = READY) -> bool:
    connection = HTTPConnection("127.0.0.1", port, timeout=8)
    try:
        connection.request("GET", path)
        return connection.getresponse().status == 200
    except (OSError, HTTPException):
        return False
    finally:
        connection.close()
