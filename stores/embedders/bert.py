"""Writes a BERT encoder's safetensors as an ONNX graph, so that it runs without PyTorch.

The graph takes one text at a time, and so needs no attention mask. Its matrices are 8-bit, scaled by column.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from .model_config import read_settings

FUSED = "com.microsoft"  # onnxruntime's own operators


class _Graph:
    def __init__(self, weights: dict[str, NDArray[Any]], epsilon: float) -> None:
        self.weights = {name.removeprefix("bert."): each.astype(np.float32) for name, each in weights.items()}
        self.epsilon = epsilon
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def apply(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def dense(self, value: str, name: str) -> str:
        matrix = self.weights[f"{name}.weight"].T
        scale = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / 127
        codes = np.round(matrix / scale).astype(np.int8)
        return self.apply("DynamicQuantizeMatMul", value, codes, scale, "", self.weights[f"{name}.bias"], domain=FUSED)

    def normalised_sum(self, left: str, right: str, name: str) -> str:
        scale, bias = self.weights[f"{name}.LayerNorm.weight"], self.weights[f"{name}.LayerNorm.bias"]
        return self.apply("LayerNormalization", self.apply("Add", left, right), scale, bias, epsilon=self.epsilon)

    def embeddings(self, of_pairs: bool) -> str:
        words, places, kinds = (
            self.weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
        )
        tokens = self.apply("Cast", self.apply("Gather", words.astype(np.float16), "input_ids"), to=TensorProto.FLOAT)
        length = self.apply("Shape", "input_ids", start=1)
        positions = self.apply("Slice", places if of_pairs else places + kinds[0], np.zeros(1, np.int64), length)
        if of_pairs:
            tokens = self.apply("Add", tokens, self.apply("Gather", kinds, "token_type_ids"))
        return self.normalised_sum(tokens, positions, "embeddings")

    def layer(self, value: str, name: str, heads: int) -> str:
        parts = [self.dense(value, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = self.apply("MultiHeadAttention", *parts, num_heads=heads, domain=FUSED)
        mixed = self.dense(attended, f"{name}.attention.output.dense")
        value = self.normalised_sum(mixed, value, f"{name}.attention.output")
        widened = self.apply("Gelu", self.dense(value, f"{name}.intermediate.dense"), domain=FUSED)
        return self.normalised_sum(self.dense(widened, f"{name}.output.dense"), value, f"{name}.output")

    def score(self, value: str) -> str:
        """A cross-encoder's head, which reads the first token."""
        first = self.apply("Gather", value, np.zeros(1, np.int64), axis=1)
        return self.dense(self.apply("Tanh", self.dense(first, "pooler.dense")), "classifier")

    def _constant(self, array: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return self.constants[-1].name


def bert_as_onnx(weights: Path, scores_pairs: bool = False) -> bytes:
    config = read_settings(weights.with_name("config.json"))
    design = config.get("model_type"), config.get("hidden_act"), config.get("position_embedding_type", "absolute")
    if design != ("bert", "gelu", "absolute"):
        raise ValueError("it has no ONNX file, and only a plain BERT encoder can be run from safetensors")
    graph = _Graph(load_file(weights), config["layer_norm_eps"])
    value = graph.embeddings(scores_pairs)
    for number in range(config["num_hidden_layers"]):
        value = graph.layer(value, f"encoder.layer.{number}", config["num_attention_heads"])
    names = ["input_ids", *["token_type_ids"] * scores_pairs]
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]) for name in names]
    value, shape = (
        (graph.score(value), [1, 1, "labels"]) if scores_pairs else (value, [1, "tokens", config["hidden_size"]])
    )
    outputs = [helper.make_tensor_value_info(value, TensorProto.FLOAT, shape)]
    return helper.make_model(
        helper.make_graph(graph.nodes, "bert", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
        ir_version=8,
    ).SerializeToString()
