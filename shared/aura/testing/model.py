"""An OpenAI-compatible endpoint on loopback that says what it was told to."""

import json
import re
import threading
from collections.abc import Mapping, Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

Said = Mapping[str, Any]

_SENTENCE = re.compile(r"^(?:- )?(s\d+)\b(.*)", re.MULTILINE)


class ScriptedModel:
    """Give its `url` as AURA_MODEL_URL. What it proposes passes the same checks as any model's."""

    def __init__(self) -> None:
        self.views: list[str] = []  # all that it was shown
        self._rules: list[tuple[str, Sequence[Said], Sequence[Said], Sequence[Said]]] = []
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                self.send_response(200)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_: Any) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def when(
        self,
        words: str,
        *,
        claims: Sequence[Said] = (),
        items: Sequence[Said] = (),
        actions: Sequence[Said] = (),
    ) -> None:
        """Propose these for each new sentence that holds the words. Items and actions rest on the claims.

        A claim has `subject`, `predicate` and `value`, and may have `valid_from`, `valid_to` and `mode`.
        """
        self._rules.append((words, claims, items, actions))

    def reset(self) -> None:
        self._rules.clear()
        self.views.clear()

    def _answer(self, request: dict[str, Any]) -> bytes:
        view = next(each["content"] for each in reversed(request["messages"]) if each["role"] == "user")
        self.views.append(view)
        reply: dict[str, list[Said]] = {"claims": [], "notes": [], "actions": []}
        for label, sentence in _SENTENCE.findall(view):
            for _, claims, items, actions in (each for each in self._rules if each[0] in sentence):
                reply["claims"] += [
                    {
                        "sentence": label,
                        **{key: each[key] for key in ("subject", "predicate", "value")},
                        "from": each.get("valid_from"),
                        "until": each.get("valid_to"),
                        "mode": each.get("mode", "stated"),
                    }
                    for each in claims
                ]
                reply["notes"] += [{"premises": [label], **each} for each in items]
                reply["actions"] += [{"premises": [label], "reason": "Scripted.", **each} for each in actions]
        # A document is first asked about as a whole. Saying nothing leaves it to the rules, sentence by
        # sentence.
        asked = request.get("response_format", {}).get("json_schema", {}).get("schema", {}).get("properties")
        silent = asked and "claims" not in asked and "evidence" not in asked
        message = {"role": "assistant", "content": json.dumps(dict.fromkeys(asked) if silent else reply)}
        completion = {
            "id": "scripted",
            "object": "chat.completion",
            "created": 0,
            "model": request["model"],
            "choices": [{"index": 0, "finish_reason": "stop", "message": message}],
        }
        return json.dumps(completion).encode()
