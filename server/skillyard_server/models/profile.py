"""Which models run, on which device, and within how much memory."""

import ctypes
import logging
import os
from dataclasses import dataclass

from skillyard_server.models.hub import ModelError, located, model_folder
from skillyard_server.models.memory import GB, MemoryPlan, plan_memory
from skillyard_server.models.names import CPU_ENCODER, GPU_ENCODER, GPU_MODEL
from skillyard_server.settings import Settings

log = logging.getLogger("skillyard")

# Known beforehand, so that a small card costs no download.
_GPU_MODEL_NEEDS = 19.2 * GB


@dataclass(frozen=True)
class Profile:
    device: str
    encoder: str
    model: str | None
    plan: MemoryPlan | None = None

    def __str__(self) -> str:
        return " and ".join(filter(None, [self.encoder, self.model])) + f" on {self.device}"


def choose_profile(settings: Settings) -> Profile:
    """With no profile named, the GPU is used if the models fit it."""
    if settings.model_url and settings.profile != "gpu":  # That model's server may hold the GPU.
        return Profile("cpu", settings.encoder or CPU_ENCODER, None)
    if settings.profile == "cpu" or not (settings.profile or _has_a_gpu_driver()):
        return _on_cpu(settings)
    from skillyard_server.models import cuda  # It imports torch.

    if not cuda.is_available():
        if settings.profile == "gpu":
            raise ModelError(
                f"the gpu profile cannot run. {cuda.why_unavailable()}; use --profile cpu"
            )
        return _on_cpu(settings)
    if settings.model_url:
        return Profile("cuda", settings.encoder or GPU_ENCODER, None)
    budget = _capped(cuda.free_memory(), settings)
    encoder, model = settings.encoder or GPU_ENCODER, settings.model or GPU_MODEL
    needed = _GPU_MODEL_NEEDS
    if settings.model or budget >= needed:
        plan = _plan(model, encoder, settings, budget, itemsize=2)
        if (needed := plan.needed) <= budget:
            return Profile("cuda", encoder, model, plan)
    cause = f"{model} needs {needed / GB:.1f} GB of GPU memory, and {budget / GB:.1f} GB are free"
    if settings.profile == "gpu":
        raise ModelError(f"{cause}; use a smaller --model, or --profile cpu")
    slow = ", and that model runs on the CPU" if settings.model else ""
    log.warning("%s, so the cpu profile is used%s", cause, slow)
    return _on_cpu(settings)


def replicas_profile(settings: Settings, gpus: float) -> str:
    """Decided once for a cluster with so many GPUs. Replicas that chose for themselves could load
    different encoders, and would hold no GPU of their own."""
    if settings.profile or settings.model_url or not gpus:
        return settings.profile or "cpu"
    if (replicas := settings.replicas or 1) > gpus:
        raise ModelError(
            f"{replicas} replicas need a GPU each, and the cluster has {gpus:g}; "
            "use fewer --replicas, --profile cpu, or --profile gpu to wait for more"
        )
    return "gpu"


def _has_a_gpu_driver() -> bool:
    try:
        return bool(ctypes.CDLL("libcuda.so.1"))
    except OSError:
        return False


def _on_cpu(settings: Settings) -> Profile:
    encoder, model = settings.encoder or CPU_ENCODER, settings.model
    half = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2
    plan = model and _plan(model, encoder, settings, _capped(half, settings), itemsize=4)
    return Profile("cpu", encoder, model, plan or None)


def _capped(free: float, settings: Settings) -> float:
    return min(free, settings.memory_gb * GB) if settings.memory_gb else free


def _plan(model: str, encoder: str, settings: Settings, budget: float, itemsize: int) -> MemoryPlan:
    large = model_folder(located(model, settings.models_dir))
    small = model_folder(located(encoder, settings.models_dir), encoder=True)
    try:
        return plan_memory(large, small, settings, budget, itemsize)
    except ModelError as error:
        raise ModelError(f"model {model}: {error}") from error
