"""The webhook receiver that stands for the landlord's mailbox."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any


@contextmanager
def receiver() -> Iterator[tuple[str, dict[str, Any]]]:
    """Its URL, and what it has received by idempotency key."""
    received: dict[str, Any] = {}

    class ReceiverHandler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            received.setdefault(self.headers["Idempotency-Key"], body)
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_: object) -> None:
            """The story tells what arrived."""

    with HTTPServer(("127.0.0.1", 0), ReceiverHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/letters", received
        finally:
            server.shutdown()
