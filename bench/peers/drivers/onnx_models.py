"""The embedder and the reranker that every peer is given."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

DIMENSIONS = 384
_FIELDS = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}


class _Model:
    """Runs one sequence at a time, unpadded, and spreads a batch over the cores."""

    def __init__(self, folder: Path, most_tokens: int) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            folder / "model.onnx", options, providers=["CPUExecutionProvider"]
        )
        self._fields = {each.name: _FIELDS[each.name] for each in self._session.get_inputs()}
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(most_tokens)
        self._tokenizer.no_padding()
        self._pool = ThreadPoolExecutor(os.cpu_count())

    def _output(self, *texts: str) -> np.ndarray:
        encoding = self._tokenizer.encode(*texts)
        feed = {name: np.array([getattr(encoding, field)], np.int64) for name, field in self._fields.items()}
        return self._session.run(None, feed)[0][0]


class Embedder(_Model):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, most_tokens=128)

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """The mean of each text's token states, at unit length."""
        means = (states.mean(axis=0) for states in self._pool.map(self._output, texts))
        return [(mean / np.linalg.norm(mean)).tolist() for mean in means]


class Reranker(_Model):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, most_tokens=256)

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """A logit for each (question, text)."""
        return list(self._pool.map(lambda pair: self._output(*pair).item(), pairs))
