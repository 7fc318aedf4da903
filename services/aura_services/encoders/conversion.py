"""Turns a BERT or XLM-RoBERTa checkpoint into an 8-bit ONNX model, with no torch.

The model takes one sequence at a time. Activations are quantised together, so in a batch a text's
vector would depend on the texts beside it, and a replay would rank differently.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

ARCHITECTURES = ("bert", "xlm-roberta")
_RUNTIME = "com.microsoft"
# Seven bits for a matrix, since processors without VNNI add pairs of products in 16 bits.
_MATRIX_PEAK, _TABLE_PEAK = 63, 127


def can_convert(config: Mapping[str, Any]) -> bool:
    return (
        config.get("model_type") in ARCHITECTURES
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )


def _quantised(rows: NDArray[np.float32], peak: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scales = np.maximum(np.maximum(rows.max(axis=1), -rows.min(axis=1)), 1e-12) / peak
    rows /= scales[:, None]
    return np.rint(rows, out=rows).astype(np.int8), scales.astype(np.float32)


class _Graph:
    def __init__(self, config: Mapping[str, Any], checkpoint: Any) -> None:
        self.config, self._checkpoint = config, checkpoint
        self.names = {name.removeprefix("bert.").removeprefix("roberta."): name for name in checkpoint.keys()}  # noqa: SIM118
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def weights(self, name: str) -> NDArray[np.float32]:
        return np.require(self._checkpoint.get_tensor(self.names[name]), np.float32, ["W"])

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names, output = [], f"{kind}{len(self.nodes)}"
        for each in inputs:
            if not isinstance(each, str):
                self.constants.append(numpy_helper.from_array(each, f"constant{len(self.constants)}"))
            names.append(each if isinstance(each, str) else self.constants[-1].name)
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def dense(self, x: str, name: str) -> str:
        matrix, scales = _quantised(self.weights(f"{name}.weight"), _MATRIX_PEAK)
        bias = self.weights(f"{name}.bias")
        return self.op("DynamicQuantizeMatMul", x, matrix.T.copy(), scales, "", bias, domain=_RUNTIME)

    def normalised_sum(self, x: str, y: str, name: str) -> str:
        gain, shift = self.weights(f"{name}.LayerNorm.weight"), self.weights(f"{name}.LayerNorm.bias")
        epsilon = self.config["layer_norm_eps"]
        return self.op("SkipLayerNormalization", x, y, gain, shift, epsilon=epsilon, domain=_RUNTIME)


def _embedded(graph: _Graph) -> str:
    op = graph.op
    table, scales = _quantised(graph.weights("embeddings.word_embeddings.weight"), _TABLE_PEAK)
    words = op("Cast", op("Gather", table, "input_ids"), to=TensorProto.FLOAT)
    words = op("Mul", words, op("Gather", scales[:, None], "input_ids"))
    places = graph.weights("embeddings.position_embeddings.weight")
    if graph.config["model_type"] == "xlm-roberta":  # which counts places from after its padding token
        places = places[graph.config["pad_token_id"] + 1 :]
    placed = op("Slice", places, np.array([0], np.int64), op("Shape", "input_ids", start=1))
    kinds = graph.weights("embeddings.token_type_embeddings.weight")
    typed = op("Gather", np.resize(kinds, (2, kinds.shape[1])), "token_type_ids")
    return graph.normalised_sum(words, op("Add", typed, placed), "embeddings")


def _layer(graph: _Graph, x: str, name: str) -> str:
    views = (graph.dense(x, f"{name}.attention.self.{each}") for each in ("query", "key", "value"))
    heads = graph.config["num_attention_heads"]
    seen = graph.op("MultiHeadAttention", *views, num_heads=heads, domain=_RUNTIME)
    x = graph.normalised_sum(
        graph.dense(seen, f"{name}.attention.output.dense"), x, f"{name}.attention.output"
    )
    wide = graph.op("Gelu", graph.dense(x, f"{name}.intermediate.dense"), domain=_RUNTIME)
    return graph.normalised_sum(graph.dense(wide, f"{name}.output.dense"), x, f"{name}.output")


def _classified(graph: _Graph, x: str) -> str:
    hidden, last = (
        ("classifier.dense", "classifier.out_proj")
        if "classifier.dense.weight" in graph.names
        else ("pooler.dense", "classifier")
    )
    first_token = graph.op("Gather", x, np.array(0, np.int64), axis=1)
    return graph.dense(graph.op("Tanh", graph.dense(first_token, hidden)), last)


def convert(config: Mapping[str, Any], safetensors: Path, target: Path) -> None:
    """The output is each token's state or, where the checkpoint has a classifier, its logits."""
    with safe_open(safetensors, "numpy") as checkpoint:
        graph = _Graph(config, checkpoint)
        x = _embedded(graph)
        for number in range(config["num_hidden_layers"]):
            x = _layer(graph, x, f"encoder.layer.{number}")
        if any(name.startswith("classifier.") for name in graph.names):
            x = _classified(graph, x)
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, ["texts", "tokens"])
        for name in ("input_ids", "token_type_ids")
    ]
    output = helper.make_tensor_value_info(x, TensorProto.FLOAT, None)
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, [output], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)],
        ir_version=9,
    )
    target.write_bytes(model.SerializeToString())
