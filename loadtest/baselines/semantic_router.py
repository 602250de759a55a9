"""The semantic-router package on a labelled set, with our encoder and its best setting."""

import asyncio
import os
import pickle
import tempfile
from dataclasses import dataclass, replace
from importlib.metadata import distributions
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tokenizers import Tokenizer

from loadtest.baselines.exchange import Answers, Card, Job, Setting
from loadtest.routing.figures import Figures, figures_of
from loadtest.routing.sets import LabelledSet
from skillyard_server.models.interface import Models
from skillyard_server.models.names import CPU_ENCODER
from skillyard_server.observability.progress import Progress, in_order
from skillyard_server.release.preprocessor import summary_of

_ROOT = Path(__file__).resolve().parents[2]
_ENVIRONMENT = _ROOT / ".venv-semantic-router"
_WORKER = ["loadtest.baselines.offline", "loadtest.baselines.semantic_router_worker"]

_BM25_DEFAULT = "google-bert/bert-base-uncased"

SETTINGS = [
    Setting("mean", 5, descriptions=False),  # The package's default.
    Setting("mean", None, descriptions=True),
    Setting("max", 5, descriptions=False),
    Setting("max", 5, descriptions=True),
    Setting("sum", 5, descriptions=True),
    Setting("max", 5, descriptions=True, bm25=_BM25_DEFAULT),
    Setting("sum", 5, descriptions=True, bm25=_BM25_DEFAULT),
    # The default tokenizer knows few Chinese characters.
    Setting("max", 5, descriptions=True, bm25=CPU_ENCODER),
]


@dataclass(frozen=True)
class Sweep:
    best: Figures
    """Each figure from whichever setting does best on it, on the test rows themselves."""
    settings: dict[str, Figures]


def installed_version() -> str:
    folders = [str(folder) for folder in _ENVIRONMENT.glob("lib/*/site-packages")]
    return next(iter(distributions(name="semantic-router", path=folders))).version


async def job_for(data: LabelledSet, models: Models, progress: Progress) -> Job:
    """Texts are encoded as written: our normalising is part of what is being compared."""
    cards = [Card(s.id, summary_of(s), list(s.card.examples)) for s in data.pack.skills]
    texts = [text for card in cards for text in (card.description, *card.examples)]
    texts += [row.text for row in (*data.calibration, *data.test)]
    vectors = []
    async for embedding in in_order(models.encoder.embed, texts, models.at_once):
        vectors.append(embedding.sentence.tobytes())
        progress("Encoding for semantic-router", len(vectors), len(texts))
    return Job(
        cards=cards,
        calibration=[(row.text, row.skill) for row in data.calibration],
        sentences=[row.text for row in data.test],
        vectors=dict(zip(texts, vectors, strict=True)),
        tokens={name: _tokens(name, texts) for name in {s.bm25 for s in SETTINGS if s.bm25}},
        settings=SETTINGS,
        learn=False,
    )


async def sweep(data: LabelledSet, job: Job, *, learn: bool) -> Sweep:
    answers = await _run(replace(job, learn=learn))
    each = [figures_of(data.test, a.skills, a.probabilities, a.scores) for a in answers]
    best = Figures(
        top1=max(figures.top1 for figures in each),
        coverage=max(figures.coverage for figures in each),
        calibration_error=min(figures.calibration_error for figures in each),
    )
    return Sweep(best, dict(zip(map(str, job.settings), each, strict=True)))


def _tokens(model: str, texts: list[str]) -> dict[str, list[int]]:
    """Tokenised here, because the package would fetch the tokenizer itself."""
    cached = try_to_load_from_cache(model, "tokenizer.json")
    path = cached if isinstance(cached, str) else hf_hub_download(model, "tokenizer.json")
    tokenizer = Tokenizer.from_file(path)
    tokenizer.no_padding()
    return {text: tokenizer.encode(text, add_special_tokens=False).ids for text in texts}


async def _run(job: Job) -> list[Answers]:
    # Files, not pipes, so that the worker never waits for this process's busy event loop.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as answered:
        pickle.dump(job, given)
        given.seek(0)
        worker = await asyncio.create_subprocess_exec(
            _ENVIRONMENT / "bin/python",
            *("-P", "-m", *_WORKER),
            stdin=given,
            stdout=answered,
            env=os.environ | {"PYTHONPATH": str(_ROOT)},
        )
        try:
            if await worker.wait():
                raise ChildProcessError(f"semantic-router exited with {worker.returncode}")
        finally:
            if worker.returncode is None:
                worker.kill()
                await worker.wait()
        answered.seek(0)
        answers: list[Answers] = pickle.load(answered)
    return answers
