"""Endpoints on loopback for the benchmarks of reading: one that remembers replies, and one with no model."""

import hashlib
import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import httpx

from aura.language.names import find_names
from aura.language.references import kind_of
from aura.language.spans import find_full_dates

Json = dict[str, Any]


@contextmanager
def serving(answer: Callable[[Json], Json]) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.dumps(
                answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            ).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


def cached(url: str, folder: Path) -> Callable[[Json], Json]:
    folder.mkdir(parents=True, exist_ok=True)

    def answer(request: Json) -> Json:
        file = folder / hashlib.sha256(json.dumps(request).encode()).hexdigest()
        if not file.exists():
            reply = httpx.post(f"{url}/chat/completions", json=request, timeout=None, trust_env=False)
            file.write_bytes(reply.raise_for_status().content)
        return json.loads(file.read_bytes())

    return answer


def first_choices(request: Json) -> Json:
    """Takes the first of any choices, and for free words the first names or figure that the parsers find."""
    schema, shown = request["response_format"]["json_schema"]["schema"], request["messages"][-1]["content"]
    names = [each.text for each in find_names(shown, (span for span, _ in find_full_dates(shown)))]
    excerpts, _, question = shown.partition("\nFind:")

    def first(node: Json, field: str) -> object:
        node = schema["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node
        if "anyOf" in node:
            return first(node["anyOf"][0], field)
        if "enum" in node:
            return node["enum"][0]
        if node["type"] == "object":
            return {name: first(each, name) for name, each in node["properties"].items()}
        if field == "parties":
            return [
                each
                for each in names
                if " " in each and not kind_of(each) and not any(map(str.isdigit, each))
            ][:2]
        if node["type"] == "array":
            return [] if "claims" in schema["properties"] else [first(node["items"], field)]
        if field == "title":
            return next(filter(kind_of, names), None)
        if "(maybe " in question:
            return question.rpartition("(maybe ")[2].removesuffix(")").split(" or ")[0]
        return next((each.text for each in reversed(find_names(excerpts))), None)

    message = {"role": "assistant", "content": json.dumps(first(schema, ""))}
    return {"choices": [{"index": 0, "finish_reason": "stop", "message": message}]}
