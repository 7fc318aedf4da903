"""The messages that the source holds, each with `{}` wherever it varies."""

import ast
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]

# What these write goes to a terminal, a log or a model, and never into a reply over HTTP.
BEYOND_HTTP = re.compile(
    r"aura_services/(cli|embedded|admin|demo|mcp|projector)/|encoders/(fetching|onnx_models|conversion)"
    r"|aura/(client|testing|vocabularies|messages)/|aura/(settings|home)\.py"
    r"|log/(chain|envelope|seals|snapshots|streams|verification)|store/(replays|schema|server)"
    r"|llm/(replay|trial)|spans/splitting"
)
# A call that takes a message for a person, and the place of that argument.
TAKES_A_MESSAGE = {
    **dict.fromkeys(["Invalid", "Unauthenticated", "Forbidden", "NotFound", "Conflict", "TooLarge"], 0),
    **dict.fromkeys(
        ["TooMany", "Unavailable", "ValueError", "Outage", "BadReply", "MissingSecret", "skip"], 0
    ),
    **dict.fromkeys(["FileNotice", "ReadFailure", "Outcome", "put_fault"], 1),
}
# These hand their messages around as plain strings, so any sentence in them counts as one.
ALL_SENTENCES = re.compile(
    r"aura/files/|commands/(revisions|import_record)|domain/actions/(authorization|limits|policy)"
    r"|mind/budgets|knowledge/(support|amendments)|queries/stalls|gateway/(troubles|reader_processes|mail/)"
)
_FIELDS = re.compile(r"^(?:\w+: )?\{\}: ")  # the name of a field or a column goes before any message
_SENTENCE = re.compile(r"(?:\b[a-z']+[,;:]? ){3}[a-z]")


class SourceText(NamedTuple):
    where: str
    text: str
    is_whole: bool  # a call takes it as its message
    is_sentence: bool  # it may be a message, or a part of one


def _text(node, constants):
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.Name(id=name) if name in constants:
            return constants[name]
        case ast.JoinedStr(values=values):
            return "".join(
                _text(
                    getattr(each, "value", each) if isinstance(each, ast.FormattedValue) else each, constants
                )
                or "{}"
                for each in values
            )
    return None


def _texts_in(path):
    tree, where = ast.parse(path.read_text()), path.relative_to(ROOT).as_posix()
    constants = {
        each.targets[0].id: each.value.value
        for each in tree.body
        if isinstance(each, ast.Assign) and isinstance(each.targets[0], ast.Name)
        if isinstance(each.value, ast.Constant) and " " in str(each.value.value)
    }
    whole, inner = set(), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            called = ast.unparse(node.func)
            if (place := TAKES_A_MESSAGE.get(called.rpartition(".")[2])) is not None:
                whole.update(node.args[place : place + 1])
            elif called.startswith("re.") or called.endswith(("Format", "Field", "report", ".execute")):
                inner.update(ast.walk(node))
        elif isinstance(node, ast.Expr):
            inner.add(node.value)  # a docstring
        elif isinstance(node, ast.JoinedStr):
            inner.update(node.values)
    for node in ast.walk(tree):
        if (
            node not in inner
            and (node in whole or not isinstance(node, ast.Name))
            and (text := _text(node, constants))
        ):
            is_sentence = bool(ALL_SENTENCES.search(where) and _SENTENCE.search(text))
            text = _FIELDS.sub("", text) if node in whole and text.count("{}: ") else text
            yield SourceText(f"{where}:{node.lineno}", text.removesuffix("."), node in whole, is_sentence)


@cache
def source_texts():
    paths = [*ROOT.glob("shared/**/*.py"), *ROOT.glob("services/**/*.py")]
    return [
        each for path in sorted(paths) if not BEYOND_HTTP.search(path.as_posix()) for each in _texts_in(path)
    ]
