"""What a language model adds to whole calls: the encoder alone, the model alone, and both."""

import contextlib
import json
import random
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import uvloop

from loadtest.baselines.all_tools import AllTools
from loadtest.calls.routed import Answer
from loadtest.calls.scores import exact_rows
from loadtest.calls.sets import NOTHING, Trial
from loadtest.reporting import parser_for, report
from skillyard import AsyncClient
from skillyard_server.app.engine import ModelLoader, start_engine
from skillyard_server.app.quantizing import in_four_bits
from skillyard_server.cli.terminal import status
from skillyard_server.labels import lines_of
from skillyard_server.models.integer import avx2
from skillyard_server.models.integer.switch import use_integers
from skillyard_server.models.language_model import LanguageModel
from skillyard_server.models.names import FOUR_BITS
from skillyard_server.observability.progress import with_progress
from skillyard_server.settings import Settings

_SETS = ["massive-zh-oos", "fewjoint-zh-oos", "bfcl-live"]
_ENCODER, _TOGETHER, _ALONE = "encoder", "together", "alone"
_AT_ONCE, _TIMEOUT, _RESAMPLES = 16, 3600.0, 10_000
_RUNS = ("execute", "execute_logged")
_TEXT = ContextVar[str]("text", default="")


@dataclass(frozen=True)
class Run:
    answers: list[Answer]
    seconds: float
    reached: int
    """The requests for which the language model was called."""


def _sample(folder: Path, rows: int, scratch: Path) -> Trial:
    lines = [line for _, line in lines_of(folder / "test.jsonl")]
    drawn = random.Random(0).sample(lines, min(rows, len(lines)))
    (own := scratch / folder.name).mkdir()
    (own / "tools.json").symlink_to((folder / "tools.json").absolute())
    (own / "test.jsonl").write_text("\n".join(line.strip() for line in drawn), "utf-8")
    return Trial(own, NOTHING)


async def _ours(
    trials: Sequence[Trial], model: str | None, done: Callable[[Trial, Run], None]
) -> None:
    settings, reached = Settings(profile="cpu", model=model), set[str]()

    def noted(call: Callable[..., Any]) -> Callable[..., Any]:
        def noting(*arguments: Any) -> Any:
            reached.add(_TEXT.get())
            return call(*arguments)

        return noting

    async def routed(client: AsyncClient, text: str) -> Answer:
        _TEXT.set(text)
        first, *more = (await client.route(text)).commands
        ranked = next((candidate.skill for candidate in first.candidates), None)
        facts = first.skill, first.arguments, first.decision, ranked, first.confidence
        return Answer(*facts, steps=1 + len(more))

    async with contextlib.aclosing(ModelLoader()) as loader:
        models: Any = await loader.load(settings, status.progress)
        if model:
            models.reranker.score = noted(models.reranker.score)
        for trial in trials:
            starting = start_engine(trial.pack, settings, progress=status.progress, loader=loader)
            async with starting as engine:
                if completer := engine.router.completer:
                    completer.generate = noted(completer.generate)
                    status.say(
                        f"passed: {sorted(completer.passed)}; {engine.release.fitted.weights}"
                    )
                texts, began = [row.text for row in trial.test], time.perf_counter()
                route = partial(routed, AsyncClient(engine, timeout=_TIMEOUT))
                answers = await with_progress("Routing", route, texts, _AT_ONCE, status.progress)
                count = sum(text in reached for text in texts)
                done(trial, Run(answers, time.perf_counter() - began, count))


def _alone(trials: Sequence[Trial], name: str, done: Callable[[Trial, Run], None]) -> None:
    if name.endswith(FOUR_BITS):
        making = in_four_bits(name.removesuffix(FOUR_BITS), Settings(), status.progress)
        name = str(uvloop.run(making))
    model = LanguageModel.load(name, torch.device("cpu"))
    if model.quantization and avx2.is_suited():
        use_integers(model)
    for trial in trials:
        alone = AllTools(model, json.loads(trial.tools_file.read_bytes()))
        status.say(f"{trial.folder.name}: {alone.prompt_tokens} tokens of tools")
        texts, began, calls = [row.text for row in trial.test], time.perf_counter(), []
        for first in range(0, len(texts), _AT_ONCE):
            calls += alone(texts[first : first + _AT_ONCE])
            status.progress("Routing", len(calls), len(texts))
        answers = [
            Answer(skill, arguments, "execute" if skill else "reject", skill, 1.0, 1)
            for skill, arguments in calls
        ]
        done(trial, Run(answers, time.perf_counter() - began, len(texts)))


def _hits(trial: Trial, run: Run) -> dict[str, np.ndarray]:
    """For each in-scope row."""
    first = [answer.first == row.skill for row, answer in zip(trial.test, run.answers, strict=True)]
    in_scope = [row.skill is not None for row in trial.test]
    both = {"Top-1": first, "Exact": exact_rows(trial, run.answers)}
    return {name: 100.0 * np.array(hits)[in_scope] for name, hits in both.items()}


def _figures(trial: Trial, run: Run, encoder: Run) -> dict[str, float]:
    """A change is from the encoder alone, with the 95% interval of a paired bootstrap."""
    figures, before = dict[str, float](), _hits(trial, encoder)
    for name, hits in _hits(trial, run).items():
        changes = hits - before[name]
        means = np.random.default_rng(0).choice(changes, (_RESAMPLES, len(changes))).mean(1)
        low, high = np.percentile(means, [2.5, 97.5])
        figures |= {name: hits.mean(), f"{name} change": changes.mean()}
        figures |= {f"{name} from": low, f"{name} to": high}
    judged = list(zip(exact_rows(trial, run.answers), run.answers, strict=True))
    wrong = [answer.decision for exact, answer in judged if not exact]
    figures |= {
        "Right offers": sum(exact and answer.decision == "confirm" for exact, answer in judged),
        "Wrong offers": wrong.count("confirm"),
        # No tool of these sets states its effect, so any may write.
        "Wrong writes": sum(decision in _RUNS for decision in wrong),
        "Seconds a request": run.seconds / len(judged),
        "Reached the model, %": 100 * run.reached / len(judged),
    }
    return {name: round(float(value), 3) for name, value in figures.items()}


def main() -> None:
    parser = parser_for("model", __doc__)
    parser.add_argument("data", type=Path, help="holds folders with tools.json and test.jsonl")
    parser.add_argument("--model", default=f"HuggingFaceTB/SmolLM3-3B{FOUR_BITS}")
    parser.add_argument("--sets", nargs="+", default=_SETS)
    parser.add_argument("--rows", type=int, default=200, help="of each set, drawn with seed 0")
    parser.add_argument("--without", choices=[_TOGETHER, _ALONE], help="leave one out")
    options = parser.parse_args()
    for name in options.sets:
        if not (options.data / name / "test.jsonl").is_file():
            sys.exit(f"{options.data / name} has no test.jsonl")
    runs, table = dict[tuple[str, str], Run](), dict[str, dict[str, float]]()

    def done(system: str, trial: Trial, run: Run) -> None:
        name = trial.folder.name
        runs[name, system] = run
        figures = table[f"{name}: {system}"] = _figures(trial, run, runs[name, _ENCODER])
        status.say(f"{name}: {system}: {figures}")

    with tempfile.TemporaryDirectory() as scratch:
        trials = [_sample(options.data / s, options.rows, Path(scratch)) for s in options.sets]
        uvloop.run(_ours(trials, None, partial(done, _ENCODER)))
        if options.without != _TOGETHER:
            uvloop.run(_ours(trials, options.model, partial(done, _TOGETHER)))
        if options.without != _ALONE:
            _alone(trials, options.model, partial(done, _ALONE))
    together = {name: table.get(f"{name}: {_TOGETHER}") for name in options.sets}
    gain = {name: row["Exact change"] for name, row in together.items() if row}
    report(options, dict(sorted(table.items())), gain=gain)


if __name__ == "__main__":
    main()
