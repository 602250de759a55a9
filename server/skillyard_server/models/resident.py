"""The language model in this process. The reranker and the generator share it, and its queue."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch

from skillyard_server.models import onednn
from skillyard_server.models.generation.generator import LocalGenerator
from skillyard_server.models.generation.step import Step, run_steps
from skillyard_server.models.hub import located
from skillyard_server.models.integer.switch import leave_the_cores_to_the_graph, use_integers
from skillyard_server.models.language_model import LanguageModel
from skillyard_server.models.queue import ModelQueue
from skillyard_server.models.reranker.local import LocalReranker
from skillyard_server.models.selfcheck import accelerate
from skillyard_server.settings import Settings

# A generated token reads all the weights. Counted as one, it would make the queue expect that of
# every token, and refuse the reranks that come next.
_STEP = 32
_CONTEXTS = 0.15  # Of the cache, for the prompts that fill arguments. The cards have the rest.


def load_model(
    name: str, device: str, settings: Settings
) -> tuple[LanguageModel, dict[str, str | None]]:
    """And for each of the GPU's fast paths that was tried, why it is off, or None."""
    model = LanguageModel.load(located(name, settings.models_dir), torch.device(device))
    if settings.kernels and device == "cuda":
        return model, accelerate(model)
    if settings.kernels and model.quantization:
        use_integers(model)
    elif settings.kernels and model.dtype == torch.float32 and onednn.is_suited():
        onednn.use_onednn(model.decoder)
    return model, {}


class ResidentModel:
    def __init__(
        self,
        model: LanguageModel,
        watched: Callable[..., Sequence[Any]],
        settings: Settings,
        cache_bytes: float,
    ) -> None:
        """`watched` runs a function on a batch."""
        self._model = model
        self.queue = queue = ModelQueue(partial(watched, self._run), settings, least_tokens=_STEP)
        self.generator = LocalGenerator(model, queue.submit, settings, _CONTEXTS * cache_bytes)
        self.reranker = LocalReranker(model, queue, settings, (1 - _CONTEXTS) * cache_bytes)

    def _run(self, items: Sequence[object]) -> list[object]:
        leave_the_cores_to_the_graph(self._model)
        stepped = run_steps(self._model, [item for item in items if isinstance(item, Step)])
        answers = self.reranker.run(items) | {Step: iter(stepped)}
        return [next(answers[type(item)]) for item in items]
