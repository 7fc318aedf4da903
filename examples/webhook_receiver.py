"""Prints each action that the webhook adapter sends: python examples/webhook_receiver.py [PORT]"""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

seen = set()


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        action = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        # A second try has the same key, and must have no second effect.
        if (key := self.headers["Idempotency-Key"]) not in seen:
            seen.add(key)
            print(action["operation"], action["arguments"], flush=True)
        self.send_response(204)
        self.end_headers()


HTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 9000), Receiver).serve_forever()
