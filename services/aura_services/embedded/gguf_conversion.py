"""Turns SmolLM's safetensors into 8-bit GGUF, with one tensor in memory at a time.

Ollama's own import of safetensors spoils these models.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  # gives numpy the bfloat16 type that safetensors asks it for
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from aura.errors import Unavailable

_PRE_TOKENIZERS = {"llama": "smollm", "smollm3": "llama-bpe"}  # by the configuration's model_type


def convert(
    config: Mapping[str, Any],
    tokenizer: Mapping[str, Any],
    shards: Sequence[Path],
    target: Path,
    advance: Callable[[int], None],
) -> None:
    """`advance` is told of the bytes of `shards` that have been converted."""
    with closing(gguf.GGUFWriter(target, config["model_type"])) as writer:
        _describe_network(writer, config)
        _describe_tokenizer(writer, config, tokenizer)
        for name, shard, key in _tensors(shards, config):  # GGUF lists every tensor before any data
            _describe_tensor(writer, name, shard.get_slice(key).get_shape())
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for name, shard, key in _tensors(shards, config):
            weights = shard.get_tensor(key)
            writer.write_tensor_data(_encode(name, weights, config))
            advance(weights.nbytes)


def _tensors(shards: Sequence[Path], config: Mapping[str, Any]) -> Iterator[tuple[str, Any, str]]:
    """Each tensor's GGUF name, its open shard, and its key in that shard."""
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for path in shards:
        # With the default, mmap, the whole shard would count as this process's memory.
        with safe_open(path, "numpy", backend="pread") as shard:
            for key in shard.offset_keys():
                name, dtype = names.get_name(key, try_suffixes=[".weight"]), shard.get_slice(key).get_dtype()
                if name is None or dtype != "BF16":
                    raise Unavailable(f"its tensor {key} ({dtype}) is not one that can be converted")
                yield name, shard, key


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


def _stored_type(shape: Sequence[int]) -> gguf.GGMLQuantizationType:
    return gguf.GGMLQuantizationType.F32 if len(shape) == 1 else gguf.GGMLQuantizationType.Q8_0


def _describe_tensor(writer: gguf.GGUFWriter, name: str, shape: Sequence[int]) -> None:
    kind = _stored_type(shape)
    size_bytes = math.prod(gguf.quant_shape_to_byte_shape(shape, kind))
    writer.add_tensor_info(name, shape, np.dtype(np.float32), size_bytes, kind)


def _encode(name: str, weights: NDArray[Any], config: Mapping[str, Any]) -> NDArray[Any]:
    if name.endswith("attn_q.weight"):
        weights = _interleave(weights, config["num_attention_heads"])
    elif name.endswith("attn_k.weight"):
        weights = _interleave(weights, config["num_key_value_heads"])
    return gguf.quantize(weights, _stored_type(weights.shape))


def _interleave(rows: NDArray[Any], heads: int) -> NDArray[Any]:
    """Rotary positions pair a head's two halves in safetensors, and neighbouring rows in GGUF."""
    return rows.reshape(heads, 2, -1, rows.shape[1]).swapaxes(1, 2).reshape(rows.shape)
