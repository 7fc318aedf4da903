"""Servers on loopback that stand for the world: a scripted model, and a webhook receiver."""

import json
import re
import threading
from collections import defaultdict
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Status(NamedTuple):
    code: int
    message: str = "no"


class CutOff(NamedTuple):
    text: str


@contextmanager
def serving(answer):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            status, reply = answer(
                json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.headers
            )
            if status is None:  # hang up without an answer
                return
            body = json.dumps(reply).encode()
            with suppress(OSError):
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Call(NamedTuple):
    view: str
    request: dict

    @property
    def schema(self):
        return self.request["response_format"]["json_schema"]["schema"]

    @property
    def prompt(self):
        return self.request["messages"][-1]["content"]

    def label(self, words):
        """The label of the sentence, claim or item whose line holds these words."""
        return re.search(rf"^(?:- )?([sci]\d+)\b.*{re.escape(words)}", self.view, re.M)[1]


def is_about_a_document(request):
    return request["messages"][0]["content"].startswith("You get ")


def silence(call):
    return dict.fromkeys(call.schema["properties"])


class ScriptedModel:
    """Each cortex has its own script: a function from a call to a reply. None is for questions."""

    def __init__(self):
        self._scripts, self._calls, self._reading = {}, defaultdict(list), None

    def script(self, cortex, reply):
        self._scripts[cortex and cortex.name] = reply if callable(reply) else lambda _: reply

    def script_documents(self, cortex, reply):
        """A question about a document does not name its cortex, so one cortex at a time reads them."""
        self.script(cortex, reply)
        self._reading = cortex.name

    def forget_documents(self):
        self._reading = None

    def calls(self, cortex):
        return self._calls[cortex.name]

    def answer(self, request, _headers):
        view = next(each["content"] for each in reversed(request["messages"]) if each["role"] == "user")
        found = re.search(r"You are (c\d+)\.", view)
        call, name = Call(view.partition("\n\nReply with one JSON object")[0], request), found and found[1]
        script = self._scripts.get(name, lambda _: {"claims": []})
        if is_about_a_document(request):
            name, script = self._reading, self._scripts[self._reading] if self._reading else silence
        self._calls[name].append(call)
        reply = script(call)
        if isinstance(reply, Status):
            return reply.code, {"error": {"message": reply.message}}
        text = (
            reply.text
            if isinstance(reply, CutOff)
            else reply
            if isinstance(reply, str)
            else json.dumps(reply)
        )
        choice = {
            "index": 0,
            "finish_reason": "length" if isinstance(reply, CutOff) else "stop",
            "message": {"role": "assistant", "content": text},
        }
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        return 200, {
            "id": "x",
            "object": "chat.completion",
            "created": 0,
            "model": request["model"],
            "choices": [choice],
            "usage": usage,
        }


class Receiver:
    def __init__(self):
        self.requests = []
        self.reply = lambda: (200, {"ok": True})

    def answer(self, body, headers):
        self.requests.append((headers["Idempotency-Key"], body))
        return self.reply()
