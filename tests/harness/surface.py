"""The public surface, one name a line. `python -m tests.harness.surface` prints it for a release."""

import asyncio
import inspect
from unittest.mock import MagicMock

import typer

import aura
import aura.adapters
import aura.testing
from aura.settings import Settings
from aura_services.cli.main import app, commands_under
from aura_services.gateway.service import application
from aura_services.mcp.server import tools


def surface():
    return sorted({*_routes(), *_commands(), *_python(), *_tools(), *_settings()})


def _line(name, parts, required=()):
    """A part that is required ends in `!`."""
    return f"{name}: " + " ".join(sorted(each + "!" * (each in required) for each in parts))


def _routes():
    api = application(MagicMock(settings=Settings())).openapi()

    def fields(schema, above="", seen=()):
        if "$ref" in schema:
            if (name := schema["$ref"].rpartition("/")[2]) not in seen:
                yield from fields(api["components"]["schemas"][name], above, (*seen, name))
            return
        for each in [
            *schema.get("anyOf", []),
            *schema.get("oneOf", []),
            *filter(None, [schema.get("items")]),
        ]:
            yield from fields(each, above, seen)
        for name, each in schema.get("properties", {}).items():
            yield above + name
            if not above:
                yield from fields(each, f"{name}.", seen)

    def body(message):
        return {
            name for each in message.get("content", {}).values() for name in fields(each.get("schema", {}))
        }

    for path, methods in api["paths"].items():
        for method, route in methods.items():
            name, parameters = f"{method.upper()} {path}", route.get("parameters", [])
            required = {each["name"] for each in parameters if each.get("required")}
            yield _line(
                name, {each["name"] for each in parameters} | body(route.get("requestBody", {})), required
            )
            replies = (reply for code, reply in route["responses"].items() if code.startswith("2"))
            yield _line(f"{name} gives", set().union(*map(body, replies)))


def _commands():
    for name, command in commands_under(typer.main.get_command(app)):
        flags = {flag: each for each in command.params for flag in (*each.opts, *each.secondary_opts)}
        yield _line(f"aura {name}", flags, {flag for flag, each in flags.items() if each.required})


def _python():
    for module in (aura, aura.adapters, aura.testing):
        yield _line(module.__name__, module.__all__)
    for owner in (aura.Cortex, aura.AsyncCortex, aura.testing.ScriptedModel):
        for name, function in inspect.getmembers(owner, inspect.isfunction):
            if name == "__init__" or not name.startswith("_"):
                parameters = list(inspect.signature(function).parameters.values())[1:]
                named = {
                    each.name if each.kind is each.KEYWORD_ONLY else f"{place}={each.name}": each
                    for place, each in enumerate(parameters)
                    if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
                }
                required = {key for key, each in named.items() if each.default is each.empty}
                yield _line(f"{owner.__name__}.{name}", named, required)


def _tools():
    for tool in asyncio.run(tools(MagicMock()).list_tools()):
        yield _line(
            f"mcp {tool.name}", tool.input_schema["properties"], tool.input_schema.get("required", ())
        )


def _settings():
    yield _line("settings", Settings.model_fields)


if __name__ == "__main__":
    print("\n".join(each.rstrip() for each in surface()))
