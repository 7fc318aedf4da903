"""Turns SmolLM's safetensors into GGUF in one pass, with one tensor in memory at a time.

Ollama's own import of safetensors spoils these models, and would need them whole on disk.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from aura.errors import Unavailable

# Q8_0 keeps each run of 32 weights as one scale and 32 signed bytes.
_RUN = 32
_Q8_BLOCK = np.dtype([("scale", "<f2"), ("weights", "i1", _RUN)])
_BLOCKS_AT_ONCE = 4096  # few enough for the arithmetic to stay in the processor's cache
_PRE_TOKENIZERS = {"llama": "smollm", "smollm3": "llama-bpe"}  # by the configuration's model_type


@dataclass(frozen=True)
class _Tensor:
    name: str
    shape: tuple[int, ...]
    size_bytes: int


class _Stream:
    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = iter(chunks)
        self._rest = memoryview(b"")

    def take(self, count: int) -> NDArray[np.uint8]:
        taken, filled = np.empty(count, np.uint8), 0
        while filled < count:
            self._rest = self._rest or memoryview(next(self._chunks, b""))
            if not self._rest:
                raise Unavailable("its weights end before their last tensor")
            part, self._rest = self._rest[: count - filled], self._rest[count - filled :]
            taken.data[filled : filled + len(part)] = part
            filled += len(part)
        return taken

    def finish(self) -> None:
        """Read to the end, which is where a download checks its checksum."""
        for _ in self._chunks:
            pass


def convert(
    config: Mapping[str, Any],
    tokenizer: Mapping[str, Any],
    heads: Sequence[Iterable[bytes]],
    shards: Sequence[Iterable[bytes]],
    target: Path,
) -> None:
    """`heads` are the same files as `shards`, read only for their indexes: GGUF lists every tensor first."""
    layers = config["num_hidden_layers"]
    tensors = [tensor for head in heads for tensor in _read_index(_Stream(head), layers)]
    writer = gguf.GGUFWriter(target, config["model_type"])
    try:
        _describe_network(writer, config)
        _describe_tokenizer(writer, config, tokenizer)
        for tensor in tensors:
            _describe_tensor(writer, tensor)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for stream in map(_Stream, shards):
            for tensor in _read_index(stream, layers):
                bfloat16 = stream.take(tensor.size_bytes).view("<u2").reshape(tensor.shape)
                writer.write_tensor_data(_encode(tensor.name, bfloat16, config))
            stream.finish()
    finally:
        writer.close()


def _read_index(stream: _Stream, layers: int) -> list[_Tensor]:
    """The tensors under their GGUF names, in the order in which their data follows."""
    index = json.loads(stream.take(int(stream.take(8).view("<u8")[0])).tobytes())
    index.pop("__metadata__", None)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    tensors = []
    for key, entry in sorted(index.items(), key=lambda item: item[1]["data_offsets"]):
        name = names.get_name(key, try_suffixes=[".weight"])
        if name is None or entry["dtype"] != "BF16":
            raise Unavailable(f"its tensor {key} ({entry['dtype']}) is not one that can be converted")
        start, end = entry["data_offsets"]
        tensors.append(_Tensor(name, tuple(entry["shape"]), end - start))
    return tensors


def _describe_network(writer: gguf.GGUFWriter, config: Mapping[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _describe_tokenizer(
    writer: gguf.GGUFWriter, config: Mapping[str, Any], tokenizer: Mapping[str, Any]
) -> None:
    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    vocabulary = vocabulary | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    added = {token["content"] for token in tokenizer["added_tokens"]}
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_PRE_TOKENIZERS[config["model_type"]])
    writer.add_token_list(tokens)
    types = dict.fromkeys(added, gguf.TokenType.USER_DEFINED) | dict.fromkeys(special, gguf.TokenType.CONTROL)
    writer.add_token_types([types.get(token, gguf.TokenType.NORMAL) for token in tokens])
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)  # the template already opens with it


def _describe_tensor(writer: gguf.GGUFWriter, tensor: _Tensor) -> None:
    count = tensor.size_bytes // 2
    if len(tensor.shape) == 1:
        kind, size_bytes = gguf.GGMLQuantizationType.F32, count * 4
    else:
        kind, size_bytes = gguf.GGMLQuantizationType.Q8_0, count // _RUN * _Q8_BLOCK.itemsize
    writer.add_tensor_info(tensor.name, tensor.shape, np.dtype(np.float32), size_bytes, kind)


def _encode(name: str, bfloat16: NDArray[np.uint16], config: Mapping[str, Any]) -> NDArray[Any]:
    if bfloat16.ndim == 1:
        return _widen(bfloat16)
    if name.endswith("attn_q.weight"):
        bfloat16 = _interleave(bfloat16, config["num_attention_heads"])
    elif name.endswith("attn_k.weight"):
        bfloat16 = _interleave(bfloat16, config["num_key_value_heads"])
    return quantize(bfloat16)


def _interleave(rows: NDArray[np.uint16], heads: int) -> NDArray[np.uint16]:
    """Rotary positions pair a head's two halves in safetensors, and neighbouring rows in GGUF."""
    return rows.reshape(heads, 2, -1, rows.shape[1]).swapaxes(1, 2).reshape(rows.shape)


def _widen(bfloat16: NDArray[np.uint16]) -> NDArray[np.float32]:
    return np.left_shift(bfloat16, 16, dtype=np.uint32).view(np.float32)


def quantize(bfloat16: NDArray[np.uint16]) -> NDArray[np.uint8]:
    """Q8_0, several times faster than `gguf.quantize`, which would take most of a first start."""
    runs = bfloat16.reshape(-1, _RUN)
    blocks = np.empty(len(runs), _Q8_BLOCK)
    for start in range(0, len(runs), _BLOCKS_AT_ONCE):
        some, out = runs[start : start + _BLOCKS_AT_ONCE], blocks[start : start + _BLOCKS_AT_ONCE]
        # Without its sign bit a float orders as an integer does. Halving is quicker than max(axis=1).
        largest = some.reshape(-1) & np.uint16(0x7FFF)
        while len(largest) > len(some):
            largest = np.maximum(largest[::2], largest[1::2])
        scale = _widen(largest) / 127
        weights = _widen(some)
        weights /= np.where(scale == 0, 1, scale)[:, None]
        out["scale"], out["weights"] = scale, np.rint(weights, out=weights)
    return blocks.view(np.uint8)
