"""Everything that is measured on one set."""

import asyncio
from dataclasses import dataclass

from loadtest.baselines.semantic_router import Sweep, job_for, sweep
from loadtest.routing.figures import Figures
from loadtest.routing.ours import Ablation, Layout, Ours
from loadtest.routing.sets import LabelledSet
from skillyard_server.models.interface import Models

# The pool sizes at which flat routing meets hierarchical routing, by set.
_POOLS = {"clinc150": (80, 150)}


@dataclass(frozen=True)
class Pair:
    baseline: Sweep
    ours: Figures


@dataclass(frozen=True)
class Comparison:
    name: str
    skills: int
    rows: int
    cold: Pair
    learned: Pair
    ablation: Ablation
    layouts: list[Layout]


async def compare(data: LabelledSet, ours: Ours, plain: Models) -> Comparison:
    """`plain` runs the encoder in float32, as the baseline's users would."""
    job = await job_for(data, plain, ours.progress)
    # The baseline has processes of its own, and is done before anything is timed.
    async with asyncio.TaskGroup() as group:
        sweeps = [group.create_task(sweep(data, job, learn=learn)) for learn in (False, True)]
        figures = [await ours.figures(data, learn=learn) for learn in (False, True)]
        ablation = await ours.ablation(data, plain)
        ours.progress("Waiting for semantic-router", all(task.done() for task in sweeps), 1)
    cold, learned = map(Pair, [task.result() for task in sweeps], figures)
    skills = len(data.pack.entries)
    layouts = [
        await ours.layout(data.subset(pool), hierarchy=hierarchy)
        for pool in _POOLS.get(data.name, ())
        if pool <= skills
        for hierarchy in (False, True)
    ]
    return Comparison(data.name, skills, len(data.test), cold, learned, ablation, layouts)
