"""Which models run, and on which device."""

from dataclasses import dataclass

import torch

from skillyard_server.models.hub import ModelError

CPU_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
GPU_ENCODER = "Qwen/Qwen3-Embedding-0.6B"
GPU_MODEL = "Qwen/Qwen2.5-14B-Instruct-GPTQ-Int4"
_GPU_BYTES = 21 * 2**30  # A 24 GB card, less what its driver keeps.


@dataclass(frozen=True)
class Profile:
    device: torch.device
    encoder: str
    model: str | None

    def __str__(self) -> str:
        return " and ".join(filter(None, [self.encoder, self.model])) + f" on {self.device}"


def choose_profile(name: str | None, encoder: str | None, model: str | None) -> Profile:
    """With no `name`, the GPU is used when it is large enough for the default model."""
    cuda = name != "cpu" and torch.cuda.is_available()
    if name == "gpu" and not cuda:
        raise ModelError(
            "the gpu profile needs a CUDA GPU, and PyTorch finds none; use --profile cpu"
        )
    if cuda and (name or torch.cuda.get_device_properties(0).total_memory >= _GPU_BYTES):
        return Profile(torch.device("cuda"), encoder or GPU_ENCODER, model or GPU_MODEL)
    return Profile(torch.device("cpu"), encoder or CPU_ENCODER, model)
