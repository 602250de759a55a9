"""Exact search by inner product in FAISS: on the CPU, or on the GPU for many vectors."""

import logging
import threading
from typing import Any

import faiss
import numpy as np

from skillyard_server.models.interface import Vectors
from skillyard_server.ranking.recall.space import Numbers

log = logging.getLogger("skillyard")

# From here a CPU search takes about 1 ms, which is what we allow for a round trip to a busy GPU.
GPU_FROM = 2000
_GPU_MOST_RESULTS = 2048  # FAISS's own limit.
_GPU_SCRATCH_BYTES = 32 << 20  # By default FAISS would take up to 1.5 GiB from the card cache.


class VectorIndex:
    def __init__(self, vectors: Vectors, *, on_gpu: bool) -> None:
        self._size = len(vectors)
        self._cpu = faiss.IndexFlatIP(vectors.shape[1])
        self._cpu.add(vectors)
        self._gpu = _on_gpu(self._cpu) if on_gpu and self._size >= GPU_FROM else None
        self._gpu_lock = threading.Lock()  # On a GPU, not even searches may overlap.

    @property
    def on_gpu(self) -> bool:
        return self._gpu is not None

    def nearest(self, vector: Vectors, among: Numbers, count: int) -> Numbers:
        """The best `count` of `among`, which has at least as many."""
        left_out = self._size - len(among)
        if self._gpu is not None and count + left_out <= _GPU_MOST_RESULTS:
            # A flat GPU index ignores a selector, so it is asked for enough to filter afterwards.
            with self._gpu_lock:
                _, (found,) = self._gpu.search(vector[None], count + left_out)
            return np.asarray(found[np.isin(found, among)][:count])
        only = None
        if left_out:
            only, selector = faiss.SearchParameters(), faiss.IDSelectorBatch(among)
            only.sel = selector  # It does not keep the selector alive.
        _, (found,) = self._cpu.search(vector[None], count, params=only)
        return np.asarray(found)


def _on_gpu(index: Any) -> Any:
    """None with faiss-cpu, or if the GPU has no room."""
    if not faiss.get_num_gpus():
        return None
    try:
        resources = faiss.StandardGpuResources()  # Its own, since builds run beside searches.
        resources.setTempMemory(_GPU_SCRATCH_BYTES)
        resources.setPinnedMemory(0)
        return faiss.index_cpu_to_gpu(resources, 0, index)
    except RuntimeError as error:
        log.warning("the index of skills stays on the CPU: %s", error)
        return None
