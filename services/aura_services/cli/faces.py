"""Commands that open the other faces: the console and MCP."""

import os
from typing import Annotated, Literal

import typer

from aura_services.cli.options import AsJson, CortexName, ExpiresIn, lifetime_seconds, print_json, session

app = typer.Typer()


def console_link(url: str, token: str) -> str:
    """A browser never sends the part after '#', so the token reaches no log."""
    return f"{url.rstrip('/')}/#token={token}"


@app.command()
def console(
    name: Annotated[
        str, typer.Argument(help="Who will use it. Their decisions are recorded under this name.")
    ],
    role: Annotated[
        Literal["operator", "reviewer", "reader", "admin"],
        typer.Option(help="A reviewer decides but cannot erase; a reader only looks."),
    ] = "operator",
    expires_in: ExpiresIn = None,
    all_cortexes: Annotated[
        bool, typer.Option("--all-cortexes", help="An admin needs this to make links for other people.")
    ] = False,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Print a link that signs a person in to the web console. `aura token revoke` ends it."""
    from aura.client.connection import Gateway
    from aura.home import Home

    with session(cortex, as_json) as here:
        here.cortex.describe()  # refuses a cortex that does not exist
        token = here.cortex.create_token(
            role,
            cortexes=["*"] if all_cortexes else None,
            name=name,
            expires_in_seconds=lifetime_seconds(expires_in),
        )
    url, local = Gateway(None, None).url, Home().last_state()
    if url == local.client.get("AURA_URL"):
        url = local.public_url or url
    link = console_link(os.environ.get("AURA_PUBLIC_URL") or url, token.token or "")
    print_json({"id": token.id, "link": link}) if as_json else print(link)


@app.command()
def mcp(cortex: CortexName = "default") -> None:
    """Serve the MCP tools over stdio, with AURA_TOKEN or else the embedded stack's agent token."""
    from aura import AsyncCortex
    from aura.home import Home
    from aura_services.mcp.server import tools

    def connect(_: object) -> AsyncCortex:
        named = os.environ.get("AURA_URL") or os.environ.get("AURA_TOKEN")
        return AsyncCortex(cortex, token=None if named else Home().last_state().tokens.get("agent"))

    tools(connect).run()
