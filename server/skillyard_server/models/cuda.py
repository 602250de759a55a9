"""The state of CUDA: its memory, why it cannot start, and whether it still works."""

import torch

_OLDEST_DRIVERS = {"12": 525, "13": 580}  # For each major version of CUDA.


def is_available() -> bool:
    return torch.cuda.is_available()


def why_unavailable() -> str:
    """`is_available` says no alike for a CPU build, an old driver and a missing card."""
    if not (cuda := torch.version.cuda):
        return f"PyTorch {torch.__version__} is built without CUDA"
    cause = "no GPU is visible"
    try:
        torch.cuda.init()
    except RuntimeError as error:
        cause = _first_line(error).partition(". ")[0]
    driver = _OLDEST_DRIVERS.get(cuda.partition(".")[0])
    needs = f", which needs NVIDIA driver {driver} or newer" if driver else ""
    return f"CUDA cannot start: {cause}. PyTorch {torch.__version__} has CUDA {cuda}{needs}"


def free_memory() -> int:
    return torch.cuda.mem_get_info()[0]


def give_back_memory() -> None:
    torch.cuda.empty_cache()


def avoid_cudnn_attention() -> None:
    """An H100 prefers it, and it builds a plan for each new shape of batch."""
    torch.backends.cuda.enable_cudnn_sdp(False)


def sticky_error() -> str | None:
    """After some errors, such as an illegal address, every call fails until the process ends."""
    try:
        torch.cuda.synchronize()
    except RuntimeError as error:
        return _first_line(error)
    return None


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
