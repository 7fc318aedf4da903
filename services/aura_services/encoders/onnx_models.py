"""Embedders and rerankers that run in this process."""

import asyncio
import hashlib
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from aura.errors import Invalid
from aura_services.encoders import probes
from aura_services.encoders.embedding import LONGEST_CHARACTERS, TextEmbedder
from aura_services.encoders.fetching import ModelFiles

MOST_THREADS = 8
MOST_PAIR_TOKENS = 256
LONGEST_QUESTION_CHARACTERS = 400


def _threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_THREADS)


class _Model:
    """Runs one sequence at a time, so that no result depends on what it was batched with."""

    def __init__(self, files: ModelFiles, most_tokens: int) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the cores are better spent on several texts
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(files.graph, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._output = self._session.get_outputs()[0].name
        self._tokenizer = Tokenizer.from_file(str(files.tokenizer)).compile()
        self._truncation = Truncation(most_tokens)

    def __call__(self, text: str | tuple[str, str]) -> NDArray[np.float32]:
        tokens = self._tokenizer.encode(text, padding=None, truncation=self._truncation)
        ids = np.array([tokens.ids], np.int64)
        feed = {
            "input_ids": ids,
            "token_type_ids": np.array([tokens.type_ids], np.int64),
            "attention_mask": np.ones_like(ids),
            "position_ids": np.arange(ids.size)[None],
        }
        (output,) = self._session.run([self._output], {name: feed[name] for name in self._inputs})
        return np.asarray(output[0], np.float32)


def embedder(files: ModelFiles, prefixes: tuple[str, str]) -> TextEmbedder:
    model, pooling = _Model(files, files.most_tokens), files.pooling
    if model("a").shape[-1] <= 2:
        raise Invalid("it gives scores, not vectors; is it a reranker?")

    def pooled(text: str) -> NDArray[np.float32]:
        if (states := model(text)).ndim == 1:
            return states
        return np.asarray(states.mean(axis=0) if pooling == "mean" else states[-(pooling == "lasttoken")])

    identity = [pooling, str(files.most_tokens)]
    for path in (files.graph, files.tokenizer):
        with path.open("rb") as file:
            identity.append(hashlib.file_digest(file, "sha256").hexdigest())
    return TextEmbedder(
        lambda texts: np.stack([pooled(text) for text in texts]), " ".join(identity), prefixes, _threads()
    )


class CrossEncoder:
    def __init__(self, files: ModelFiles) -> None:
        self._model = _Model(files, min(files.most_tokens, MOST_PAIR_TOKENS))
        self._threads = ThreadPoolExecutor(_threads())
        if self._model(("a", "b")).size > 2:
            raise Invalid("it gives vectors, not scores; is it an embedder?")
        scores = [[self._logit(russian, english) for english in probes.ENGLISH] for russian in probes.RUSSIAN]
        self.multilingual = probes.knows_russian(np.array(scores))

    def _logit(self, query: str, text: str) -> float:
        return float(self._model((query[:LONGEST_QUESTION_CHARACTERS], text[:LONGEST_CHARACTERS])).flat[-1])

    async def logits(self, query: str, texts: Sequence[str]) -> list[float]:
        jobs = (self._threads.submit(self._logit, query, text) for text in texts)
        return await asyncio.gather(*map(asyncio.wrap_future, jobs))
