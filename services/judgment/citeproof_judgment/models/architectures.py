"""The networks, as ONNX graphs: DeBERTa-v3 and T5 for inference, BERT for sentence vectors, and XLM-R for ranking.

The models are published as weights alone, and building their graphs here spares users an install of torch.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto
from safetensors import safe_open

from citeproof_judgment.models.graph import WEIGHTS_FILE, Graph
from citeproof_judgment.models.runtime import Floats
from citeproof_judgment.models.t5 import write_t5

Config = Mapping[str, Any]


def build(config: Config, checkpoint: Path, folder: Path) -> None:
    """Write a checkpoint's graph and weights into a folder."""
    with safe_open(checkpoint, "numpy") as weights, (folder / WEIGHTS_FILE).open("wb") as data:
        graph = Graph(weights, data, config.get("layer_norm_eps") or config["layer_norm_epsilon"])
        graph.save(folder, _NETWORKS[config["model_type"]](graph, config))


def _write_deberta(graph: Graph, config: Config) -> list[str]:
    """Write DeBERTa, which gives logits for one unpadded pair of texts.

    Besides the tokens, it takes what `runtime.relative_positions` gives. If the configuration has `state_layers`, a
    second output holds each token's states after those layers, side by side.
    """
    heads = config["num_attention_heads"]
    width = config["hidden_size"]
    depth = config["num_hidden_layers"]
    scale = float((3 * width // heads) ** -0.5)
    tokens = graph.input("tokens", TensorProto.INT64, "length")
    buckets = graph.input("buckets", TensorProto.INT32, "length", "length")
    first = graph.input("first", TensorProto.INT64, 1)
    last = graph.input("last", TensorProto.INT64, 1)
    per_head = graph.integers(heads, 1, 1)
    transposed_buckets = graph.transpose(buckets, 1, 0)
    forward = graph.op("Expand", buckets, per_head)
    backward = graph.op("Expand", transposed_buckets, per_head)
    distances = _distance_vectors(graph)

    def by_head(value: str) -> str:
        return graph.transpose(graph.reshape(value, 0, heads, -1), 1, 0, 2)

    def by_distance(content: str, layer: str, factor: float, index: str) -> str:
        # These products do not depend on the text, so they are made once, here.
        projected = (distances @ graph.weight(f"{layer}.weight").T + graph.weight(f"{layer}.bias")) * np.float32(factor)
        table = graph.constant(projected.reshape(len(distances), heads, -1).transpose(1, 2, 0))
        in_reach = graph.op("Slice", table, first, last, graph.integers(2))
        return graph.op("GatherElements", graph.op("MatMul", content, in_reach), index, axis=2)

    hidden = graph.normalize(
        graph.look_up("deberta.embeddings.word_embeddings", tokens), "deberta.embeddings.LayerNorm"
    )
    states = []
    for number in range(depth):
        layer = f"deberta.encoder.layer.{number}"
        to_query, to_key, to_value = (f"{layer}.attention.self.{part}_proj" for part in ("query", "key", "value"))
        query = by_head(graph.fast_linear(hidden, to_query, scale))
        key = by_head(graph.fast_linear(hidden, to_key))
        scores = graph.op(
            "Sum",
            graph.op("MatMul", query, graph.transpose(key, 0, 2, 1)),
            by_distance(query, to_key, 1.0, forward),
            graph.transpose(by_distance(key, to_query, scale, backward), 0, 2, 1),
        )
        mixed = graph.op("MatMul", graph.op("Softmax", scores), by_head(graph.fast_linear(hidden, to_value)))
        attended = graph.reshape(graph.transpose(mixed, 1, 0, 2), 0, width)
        if number == depth - 1:  # the classifier reads the first token alone
            attended = graph.op("Gather", attended, graph.integers(0))
            hidden = graph.op("Gather", hidden, graph.integers(0))
        hidden = graph.finish_layer(attended, hidden, layer)
        if number + 1 in config["state_layers"]:
            states.append(hidden)
    logits = graph.linear(graph.op("Gelu", graph.linear(hidden, "pooler.dense")), "classifier")
    return [logits, graph.op("Concat", *states, axis=1)] if states else [logits]


def _distance_vectors(graph: Graph) -> Floats:
    vectors = graph.weight("deberta.encoder.rel_embeddings.weight")
    centred = vectors - vectors.mean(axis=1, keepdims=True)
    scaled = centred / np.sqrt(centred.var(axis=1, keepdims=True) + graph.epsilon)
    gain, bias = (graph.weight(f"deberta.encoder.LayerNorm.{part}") for part in ("weight", "bias"))
    return np.asarray(scaled * gain + bias, dtype=np.float32)


def _write_bert(graph: Graph, config: Config) -> list[str]:
    """Write BERT, which gives a unit vector for each text, by mean pooling."""
    hidden, mask = _token_states(graph, config, "")
    summed = graph.op("MatMul", graph.reshape(mask, 0, 1, -1), hidden)
    return [graph.op("LpNormalization", graph.reshape(summed, 0, config["hidden_size"]))]


def _write_roberta(graph: Graph, config: Config) -> list[str]:
    """Write XLM-R, which gives one logit for each text."""
    hidden, _ = _token_states(graph, config, "roberta.")
    first = graph.reshape(graph.op("Gather", hidden, graph.integers(0), axis=1), 0, -1)
    return [graph.linear(graph.op("Tanh", graph.linear(first, "classifier.dense")), "classifier.out_proj")]


def _token_states(graph: Graph, config: Config, prefix: str) -> tuple[str, str]:
    """Return the token states of a padded batch of texts, and its mask, which is 1 for a token and 0 for padding."""
    heads = config["num_attention_heads"]
    width = config["hidden_size"]
    tokens = graph.input("tokens", TensorProto.INT64, "texts", "length")
    places = graph.input("places", TensorProto.INT64, "length")
    mask = graph.input("mask", TensorProto.FLOAT, "texts", "length")
    padding_bias = graph.reshape(graph.op("Log", mask), 0, 1, 1, -1)
    hidden = graph.op(
        "Sum",
        graph.look_up(f"{prefix}embeddings.word_embeddings", tokens),
        graph.look_up(f"{prefix}embeddings.position_embeddings", places),
        graph.constant(graph.weight(f"{prefix}embeddings.token_type_embeddings.weight")[0]),
    )
    hidden = graph.normalize(hidden, f"{prefix}embeddings.LayerNorm")
    for number in range(config["num_hidden_layers"]):
        layer = f"{prefix}encoder.layer.{number}"
        query, key, value = (
            graph.reshape(graph.fast_linear(hidden, f"{layer}.attention.self.{part}", scale), 0, 0, heads, -1)
            for part, scale in (("query", float((width // heads) ** -0.5)), ("key", 1.0), ("value", 1.0))
        )
        scores = graph.op("MatMul", graph.transpose(query, 0, 2, 1, 3), graph.transpose(key, 0, 2, 3, 1))
        attention = graph.op("Softmax", graph.op("Add", scores, padding_bias))
        mixed = graph.op("MatMul", attention, graph.transpose(value, 0, 2, 1, 3))
        hidden = graph.finish_layer(graph.reshape(graph.transpose(mixed, 0, 2, 1, 3), 0, 0, width), hidden, layer)
    return hidden, mask


_NETWORKS: dict[str, Callable[[Graph, Config], list[str]]] = {
    "deberta-v2": _write_deberta,
    "t5": write_t5,
    "bert": _write_bert,
    "xlm-roberta": _write_roberta,
}
