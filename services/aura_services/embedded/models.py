"""Chooses the embedded model: the best one that can be fetched, fits in memory and answers sensibly."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from aura.errors import Unavailable
from aura_services.admin.atomic_files import SHARED, write_durably
from aura_services.embedded import memory
from aura_services.embedded.cache import cache_dir, cache_folder, locked, scratch
from aura_services.embedded.catalogue import BEST_FIRST, CATALOGUE, GIB, Recipe
from aura_services.embedded.ollama import Ollama
from aura_services.embedded.progress import working

_NAME_ANOTHER = "set AURA_MODEL, AURA_MODEL_URL and AURA_MODEL_KEY to any OpenAI-compatible endpoint"


@dataclass(frozen=True)
class LocalModel:
    name: str
    """What to send as `model` to the server's /v1."""
    repo: str
    starter: bool
    context_tokens: int
    notice: str
    """What the user should be told about this model; empty if nothing."""


def ensure_model(port: int, wanted: str | None = None) -> LocalModel:
    """Make a model ready in the Ollama on `port`. Once one has passed, this needs no network."""
    if wanted and wanted not in CATALOGUE:
        raise Unavailable(
            f"AURA_LOCAL_MODEL is {wanted!r}, which is not one of {', '.join(CATALOGUE)}. "
            f"For another model, {_NAME_ANOTHER}."
        )
    server = Ollama(port)
    candidates = [CATALOGUE[wanted]] if wanted else BEST_FIRST
    key = CATALOGUE[wanted].name if wanted else "default"
    record = cache_dir() / "choices" / f"{key}.json"
    if model := _recall(server, record, candidates):
        return model
    with locked("model"):
        if model := _recall(server, record, candidates):
            return model
        recipe, passed_over = _first_that_works(server, candidates)
        cache_folder("choices")
        write_durably(record, json.dumps({"repo": recipe.repo, "passed_over": passed_over}), SHARED)
        return _describe(recipe, passed_over, record)


def _recall(server: Ollama, record: Path, candidates: Sequence[Recipe]) -> LocalModel | None:
    try:
        choice = json.loads(record.read_bytes())
        recipe, passed_over = CATALOGUE[choice["repo"]], dict(choice["passed_over"])
    except (OSError, ValueError, KeyError, TypeError):
        return None
    # A choice made before a better model joined the catalogue has never tried it.
    if any(each.repo not in passed_over for each in takewhile(lambda each: each != recipe, candidates)):
        return None
    return _describe(recipe, passed_over, record) if server.has(recipe) else None


def _first_that_works(server: Ollama, candidates: Sequence[Recipe]) -> tuple[Recipe, dict[str, str]]:
    """The chosen model, and why each one before it was passed over."""
    passed_over: dict[str, str] = {}
    for recipe in candidates:
        # Outside the `try`: a server that is down is no reason to settle for a smaller model.
        present = server.has(recipe)
        has_fallback = recipe is not candidates[-1]
        try:
            if has_fallback:
                _require_memory(recipe)
            if not present:
                _install(server, recipe)
            _check(server, recipe, discard_on_failure=has_fallback and not present)
        except Unavailable as error:
            passed_over[recipe.repo] = error.detail
        else:
            return recipe, passed_over
    raise Unavailable(
        f"No local model could be started. {_explain(passed_over)} "
        f"Remove the cause and start again, or {_NAME_ANOTHER}."
    )


def _require_memory(recipe: Recipe) -> None:
    if (available := memory.available_bytes()) < recipe.memory_bytes:
        raise Unavailable(
            f"it needs {recipe.memory_bytes / GIB:.1f} GiB of memory, and {available / GIB:.1f} GiB was free"
        )


def _install(server: Ollama, recipe: Recipe) -> None:
    from aura_services.embedded.weights import fetch_gguf

    try:
        with scratch("model") as work:
            fetch_gguf(recipe, work / "model.gguf")
            server.add(recipe, work / "model.gguf")
    except OSError as error:
        raise Unavailable(f"it could not be stored in {cache_dir()} ({error})") from error


def _check(server: Ollama, recipe: Recipe, discard_on_failure: bool) -> None:
    try:
        with working(f"Loading and checking {recipe.repo}"):
            server.self_check(recipe)
    except Unavailable:
        if discard_on_failure:  # gigabytes that nothing will use
            with suppress(Unavailable):
                server.remove(recipe)
        raise


def _describe(recipe: Recipe, passed_over: dict[str, str], record: Path) -> LocalModel:
    sentences = []
    if recipe.starter:
        sentences.append(f"{recipe.repo} is a starter model: small, weak in Russian, and often wrong.")
    if passed_over:
        sentences.append(f"{_explain(passed_over)} To try again, delete {record}.")
    if recipe.starter:
        sentences.append(f"For a better one, {_NAME_ANOTHER}.")
    return LocalModel(recipe.name, recipe.repo, recipe.starter, recipe.context_tokens, " ".join(sentences))


def _explain(passed_over: dict[str, str]) -> str:
    return " ".join(f"{repo} was not used: {why.rstrip('.')}." for repo, why in passed_over.items())
