"""Vocabularies: sets of predicates, kept as data."""

import tomllib
from importlib.resources import files
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from aura.domain.inputs import read_json
from aura.errors import Invalid

BUILT_IN = ("contracts",)
MAX_VOCABULARY_BYTES = 2**20


def read_vocabulary(name: str | PathLike[str]) -> dict[str, Any]:
    """A built-in one, or a file in TOML or JSON. The gateway checks each declaration."""
    path = fspath(name)
    source = files(__name__).joinpath(f"{path}.toml") if path in BUILT_IN else Path(path)
    try:
        with source.open("rb") as file:
            data = file.read(MAX_VOCABULARY_BYTES + 1)
        if len(data) > MAX_VOCABULARY_BYTES:
            raise Invalid(f"{path} is over 1 MiB, the limit for a vocabulary")
        text = data.decode("utf-8-sig")
        vocabulary = read_json(text) if text.lstrip().startswith("{") else tomllib.loads(text)
    except OSError as error:
        raise Invalid(
            f"cannot read {path}: {error.strerror}. Name a file, or one of: {', '.join(BUILT_IN)}"
        ) from None
    except UnicodeDecodeError:
        raise Invalid(f"{path} is not UTF-8; save it as that") from None
    except tomllib.TOMLDecodeError as error:
        raise Invalid(
            f"{path} is not valid TOML: {error}. Put a name that is not in Latin letters in quotes."
        ) from None
    if not isinstance(vocabulary.get("predicates"), dict):
        raise Invalid(f"{path} declares nothing: give each predicate a table, such as [predicates.rent]")
    return dict(vocabulary)
