"""One decoding step for each of many sequences, in one pass."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import torch

from skillyard_server.models.attention import Segment
from skillyard_server.models.generation.grammar import Constraint
from skillyard_server.models.language_model import LanguageModel


@dataclass(frozen=True, eq=False)
class Step:
    segment: Segment
    constraint: Constraint | None  # None while more of the prompt is to come.

    @property
    def tokens(self) -> int:
        return len(self.segment.ids)


@dataclass(frozen=True, eq=False)
class StepResult:
    past: torch.Tensor  # The keys and values of the sequence so far.
    token: int | None = None
    chance: float = 1.0


def run_steps(model: LanguageModel, steps: Sequence[Step]) -> list[StepResult]:
    """No step is changed, so the queue may run one again after its batch has failed."""
    if not steps:
        return []
    ends = accumulate(step.tokens for step in steps)
    masks = {
        end - 1: step.constraint.allowed()
        for step, end in zip(steps, ends, strict=True)
        if step.constraint
    }
    states, pasts = model.extend([step.segment for step in steps])
    chosen: Iterator[tuple[int, float]] = iter(())
    if masks:
        allowed = torch.from_numpy(np.stack(list(masks.values()))).to(model.device)
        tokens, chances = model.best_tokens(states[list(masks)], allowed)
        chosen = zip(tokens.tolist(), chances.tolist(), strict=True)
    return [
        StepResult(past, *next(chosen)) if step.constraint else StepResult(past)
        for step, past in zip(steps, pasts, strict=True)
    ]
