"""A 4-bit model on the CPU beside llama.cpp: reranking from cached cards, and generating."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import correlation, median

import psutil
import torch

from loadtest.baselines.bare_model import SMALL_MODEL
from loadtest.benchmarks.rerank import random_requests
from loadtest.reporting import parser_for, report
from skillyard_server.models.attention import Segment
from skillyard_server.models.hub import model_folder
from skillyard_server.models.integer.switch import leave_the_cores_to_the_graph, use_integers
from skillyard_server.models.language_model import LanguageModel
from skillyard_server.models.reranker.pointwise import CardScorer

_BUILD = Path(__file__).resolve().parents[2] / "build"
_CANDIDATES, _GENERATED = 5, 24
_RERANKS, _TOKENS = "Reranks a second", "Generated tokens a second"
_PAUSE = 0.1  # Seconds, in which the other's threads stop spinning.


def _checkpoints(name: str) -> tuple[Path, Path]:
    """Ours and llama.cpp's. Each is made once."""
    ours, theirs = (_BUILD / f"{Path(name).name}-{kind}" for kind in ("GPTQ", "Q4_0.gguf"))
    if not ours.exists():
        subprocess.run([_BUILD.parent / "scripts/quantize", name], check=True, stdout=sys.stderr)
    if not theirs.exists():
        from loadtest.baselines.llama import quantize
        from loadtest.gguf_writer import write_gguf

        with tempfile.TemporaryDirectory(dir=_BUILD) as scratch:
            write_gguf(model_folder(name), Path(scratch, "f16"))
            quantize(Path(scratch, "f16"), Path(scratch, "q4"))
            Path(scratch, "q4").rename(theirs)
    return ours, theirs


def _generate(model: LanguageModel, past: torch.Tensor, token: int) -> None:
    allowed = torch.ones(1, model.vocabulary, dtype=torch.bool)
    for _ in range(_GENERATED):
        states, (past,) = model.extend([Segment([token], past)])
        token = int(model.best_tokens(states, allowed)[0])


def _seconds(work: Callable[..., object], *arguments: object) -> float:
    time.sleep(_PAUSE)
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def main() -> None:
    parser = parser_for("four-bit", __doc__)
    parser.add_argument("--model", default=SMALL_MODEL, help="an unquantised Llama or SmolLM3")
    parser.add_argument("--requests", type=int, default=20)
    options = parser.parse_args()
    folder, file = _checkpoints(options.model)
    skills, requests = random_requests(options.requests)

    model = LanguageModel.load(str(folder), torch.device("cpu"))
    if not use_integers(model):
        sys.exit("The integer products did not pass their check.")
    threads, scorer = torch.get_num_threads(), CardScorer(model)
    leave_the_cores_to_the_graph(model)
    cards = scorer.prefill([scorer.prompt(skill) for skill in skills[:_CANDIDATES]])
    jobs = [scorer.job(sentence, cards) for sentence, _ in requests]
    past = scorer.cache.get([cards[0].ids])[cards[0].ids]
    ours = [signals["likelihood"] for job in jobs[:2] for signals in scorer.score([job])[0]]
    _generate(model, past, jobs[0].suffix[0])
    resident = psutil.Process().memory_info().rss / 1e9

    from loadtest.baselines.llama import LlamaCpp

    peer = LlamaCpp(file, [card.ids for card in cards], threads)
    theirs = [value for job in jobs[:2] for value in peer.rerank(job.suffix, job.scored)]
    # In turn, so that both meet the same changes in the machine's speed.
    times = [
        (
            _seconds(scorer.score, [job]),
            _seconds(_generate, model, past, job.suffix[0]),
            _seconds(peer.rerank, job.suffix, job.scored),
            _seconds(peer.generate, job.suffix[0], _GENERATED),
        )
        for job in jobs
    ]
    rates = [1 / median(column) for column in zip(*times, strict=True)]
    table = {
        "Skillyard": {_RERANKS: rates[0], _TOKENS: _GENERATED * rates[1]},
        "llama.cpp": {_RERANKS: rates[2], _TOKENS: _GENERATED * rates[3]},
    }
    report(
        options,
        table,
        rerank_tokens=median(job.tokens for job in jobs),
        likelihood_correlation=correlation(ours, theirs),
        resident_gb=resident,
        generation_ratio=rates[1] / rates[3],
        ratio=rates[0] / rates[2],
    )


if __name__ == "__main__":
    main()
