"""A BERT encoder with integer matrix products, as one ONNX Runtime graph.

Tokens are packed end to end, so no product is spent on padding. Each token has a scale of its own,
and its attention is padded to a width that depends on its own row alone, so a text's result does
not depend on its batch. The whole pass runs without the GIL.
"""

import os
from collections.abc import Callable
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import numpy as np
import onnxruntime

from skillyard_server.models.hub import read_json
from skillyard_server.models.interface import Rows, Vectors
from skillyard_server.models.shards import StoredTensor, tensor_paths
from skillyard_server.storage.cache import Arrays

_SUPPORTED = ("bert", "gelu", "absolute")
_WIDTH_STEP = 16
_MAX_THREADS = 8
_WORDS_KEPT = 8192  # The table is four fifths of the default encoder, and few of its rows are used.


class Int8Bert:
    def __init__(self, folder: Path, kept: Callable[[str, Callable[[], Arrays]], Arrays]) -> None:
        """`kept` gives what it has under a name, or else makes it and keeps it."""
        config = read_json(folder / "config.json")
        positions = config.get("position_embedding_type", "absolute")
        if (config.get("model_type"), config.get("hidden_act"), positions) != _SUPPORTED:
            raise ValueError("int8 needs a BERT with GELU and absolute positions")
        paths = tensor_paths(folder)
        prefix = "bert." * ("bert.embeddings.LayerNorm.bias" in paths)

        def table(name: str, rows: str) -> StoredTensor:
            name = f"{prefix}embeddings.{name}_embeddings.weight"
            return StoredTensor(paths, name, config[rows], config["hidden_size"])

        def read(name: str, *shape: int) -> Vectors:
            return StoredTensor(paths, prefix + name, *shape).whole()

        def graph() -> Arrays:
            from skillyard_server.models.int8_graph import BertGraph  # ONNX is slow to import.

            return {"graph": np.frombuffer(BertGraph(read, config).build(), np.uint8)}

        self._word = lru_cache(_WORDS_KEPT)(table("word", "vocab_size").row)
        self._places = table("position", "max_position_embeddings").whole()
        self._places += table("token_type", "type_vocab_size").row(0)
        options = onnxruntime.SessionOptions()
        # The event loop needs its share, and threads that spin would take it.
        options.intra_op_num_threads = min(max(_cores() // 2, 1), _MAX_THREADS)
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(
            kept("graph", graph)["graph"].tobytes(), options
        )

    def __call__(self, rows: Rows) -> tuple[Vectors, Vectors]:
        groups = groupby(rows, lambda row: -(-len(row) // _WIDTH_STEP) * _WIDTH_STEP)
        final, middle = zip(*(self._run([*own], width) for width, own in groups), strict=True)
        return np.concatenate(final), np.concatenate(middle)

    def _run(self, rows: Rows, width: int) -> list[Vectors]:
        lengths = np.array([len(row) for row in rows], np.int32)
        real = np.arange(width) < lengths[:, None]
        words = np.array([self._word(token) for row in rows for token in row])
        inputs = {
            "embedded": words + self._places[real.nonzero()[1]],
            "lengths": lengths,
            "padded": real.cumsum().reshape(real.shape) - 1,  # Padding repeats a token.
            "packed": np.argwhere(real),
        }
        outputs: list[Vectors] = self._session.run(None, inputs)
        return outputs


def _cores() -> int:
    """Ray gives a replica its share through OpenMP's variable."""
    if (stated := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(stated):
        return int(stated)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
