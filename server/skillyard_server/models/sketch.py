"""Token-level matching in one vector.

A sentence's mean blurs its words: 温度 and 湿度 barely move it. Here each of many fixed random
directions keeps the token that reaches furthest along it, so two sketches are close when each
text has a close match for the other's tokens.
"""

from importlib.resources import files

import torch

_DIRECTIONS = 2048
# Words are still distinct at half depth, and have their meaning in context near the top.
_DEPTHS = (1 / 2, 5 / 6)


def background() -> list[str]:
    """Model-written sentences that ask for no skill, as a sample of language at large."""
    return (files(__package__) / "background.txt").read_text("utf-8").splitlines()


def token_states(layers: tuple[torch.Tensor, ...]) -> torch.Tensor:
    """[rows, width, features], from the output of the embedding and of each layer."""
    return torch.cat([layers[round(depth * (len(layers) - 1))] for depth in _DEPTHS], -1).float()


class Sketcher:
    def __init__(self, sample: torch.Tensor) -> None:
        """`sample` is [tokens, features]. It evens out the few features that are always large."""
        self._mean, self._spread = sample.mean(0), sample.std(0).clamp(min=1e-6)
        seeded = torch.Generator().manual_seed(0)
        directions = torch.randn(sample.shape[1], _DIRECTIONS, generator=seeded)
        self._directions = directions.to(sample.device)

    def __call__(self, states: torch.Tensor, of_text: torch.Tensor) -> torch.Tensor:
        """[rows, directions], from the states at which `of_text` is true."""
        unit = torch.nn.functional.normalize((states - self._mean) / self._spread, dim=-1)
        reach = (unit @ self._directions).masked_fill_(~of_text[..., None], -torch.inf).amax(1)
        return reach - reach.mean(-1, keepdim=True)
