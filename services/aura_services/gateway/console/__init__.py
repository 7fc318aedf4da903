"""The web console: static files that call the same HTTP routes as any client."""

from importlib.resources import files

from fastapi import FastAPI, Response

from aura.errors import NotFound

_TYPES = {
    "html": "text/html",
    "js": "text/javascript",
    "css": "text/css",
    "svg": "image/svg+xml",
    "json": "application/json",
}
# Inline styles are for the dossier, which is shown in a sandboxed frame.
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; object-src 'none'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def serve_console(app: FastAPI) -> None:
    static = {each.name: each for each in files(__name__).joinpath("static").iterdir()}

    @app.get("/console/{name}", include_in_schema=False)
    async def asset(name: str) -> Response:
        if name not in static:
            raise NotFound("the console has no such file")
        return Response(static[name].read_bytes(), 200, _HEADERS, _TYPES[name.rpartition(".")[2]])

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return await asset("index.html")
