import hashlib
import random
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from aura.errors import Unavailable
from aura_services.embedded.catalogue import QWEN
from aura_services.embedded.weights import fetch_gguf

WEIGHTS = random.Random(1).randbytes(3_000_000)


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(self.server.status)
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("ETag", f'"{hashlib.sha256(WEIGHTS).hexdigest()}"')
        self.send_header("Content-Length", str(len(WEIGHTS)))
        self.end_headers()

    def do_GET(self):
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(WEIGHTS) - start))
        self.end_headers()
        self.wfile.write(self.server.body[start : start + self.server.bytes_per_connection])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.status, server.body, server.bytes_per_connection = 200, WEIGHTS, len(WEIGHTS)
        # Imported first, or the client would keep this endpoint as its default for later tests.
        import huggingface_hub.constants  # noqa: F401

        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_download_resumes_where_the_connection_broke(hub, tmp_path):
    hub.bytes_per_connection = 700_000
    fetch_gguf(QWEN, tmp_path / "model.gguf")
    assert (tmp_path / "model.gguf").read_bytes() == WEIGHTS


def test_damaged_weights_are_refused(hub, tmp_path):
    hub.body = WEIGHTS[::-1]
    with pytest.raises(Unavailable, match="checksum"):
        fetch_gguf(QWEN, tmp_path / "model.gguf")


def test_a_refusal_names_its_status(hub, tmp_path):
    hub.status = 403
    with pytest.raises(Unavailable, match=r"refused it \(HTTP 403\)"):
        fetch_gguf(QWEN, tmp_path / "model.gguf")
