"""The web console: static files that call the same HTTP routes as any client."""

import hashlib
import json
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable

from fastapi import FastAPI, Request, Response

from aura.errors import NotFound
from aura_services.gateway.console.constants import constants

_TYPES = {
    "html": "text/html",
    "js": "text/javascript",
    "mjs": "text/javascript",
    "css": "text/css",
    "svg": "image/svg+xml",
    "json": "application/json",
    "woff2": "font/woff2",
}
# Inline styles are for the dossier, which is shown in a sandboxed frame.
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; object-src 'none'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def _files_in(folder: Traversable, above: str = "") -> Iterator[tuple[str, Traversable]]:
    for each in folder.iterdir():
        if each.is_dir():
            yield from _files_in(each, f"{above}{each.name}/")
        elif each.name.rpartition(".")[2] in _TYPES:
            yield above + each.name, each


def serve_console(app: FastAPI) -> None:
    static = dict(_files_in(files(__name__).joinpath("static")))

    @cache
    def servers_constants() -> bytes:
        return json.dumps(constants(app.state.settings)).encode()

    def content(name: str) -> bytes:
        if name == "constants.json":
            return servers_constants()
        if name == "ru.json":
            parts = [json.loads(each.read_bytes()) for path, each in static.items() if path.startswith("ru/")]
            return json.dumps({english: each[english] for each in parts for english in each}).encode()
        if name not in static:
            raise NotFound("the console has no such file")
        return static[name].read_bytes()

    @app.get("/console/{name:path}", include_in_schema=False)
    async def asset(request: Request, name: str) -> Response:
        body = content(name)
        headers = _HEADERS | {"ETag": f'"{hashlib.sha256(body).hexdigest()[:20]}"'}
        if request.headers.get("if-none-match") == headers["ETag"]:
            return Response(None, 304, headers)
        return Response(body, 200, headers, _TYPES[name.rpartition(".")[2]])

    @app.get("/", include_in_schema=False)
    async def page(request: Request) -> Response:
        return await asset(request, "index.html")
