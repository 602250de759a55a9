"""Skillyard beside the bare model, which chooses from all the cards and writes the call itself."""

import json
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median
from typing import Any

import uvloop

from loadtest.baselines.bare_model import SMALL_MODEL, BareModel
from loadtest.reporting import parser_for, report
from skillyard import AsyncClient
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.app.engine import start_engine
from skillyard_server.models.language_model import LanguageModel
from skillyard_server.models.local import LocalModels
from skillyard_server.models.reranker.pointwise import CardScorer
from skillyard_server.settings import Settings
from skillyard_skills.pack import PLANT, Pack, load_pack

Row = dict[str, Any]

_ACTING = ("execute", "execute_logged", "confirm")
_CALL = re.compile(r"(\w+)\(([^)]*)\)")
_ARGUMENT = re.compile(r"""(\w+) ?= ?["']?([^,"']*)""")
_INSTRUCTION = (
    "Answer with the one call that the request asks for, written as name(argument=value), "
    "or with the word none if no function fits."
)


@dataclass(frozen=True)
class Answer:
    first: str | None
    acts: bool
    arguments: dict[str, Any]
    seconds: float
    tokens: int
    """That the language model read or wrote."""


async def _ours(
    pack: Pack, settings: Settings, rows: Sequence[Row]
) -> tuple[list[Answer], LanguageModel | None]:
    answers = []
    async with start_engine(pack, settings, executing=False) as engine:
        assert isinstance(engine.models, LocalModels)
        client, model = AsyncClient(engine, timeout=600), engine.models.language_model
        for row in rows:
            began = time.perf_counter()
            result = await client.route(row["text"])
            seconds, first = time.perf_counter() - began, result.candidates[0].skill
            judged = sum("verdict" in c.signals for one in result.commands for c in one.candidates)
            suffix = len(CardScorer(model).job(result.text, []).suffix) if model else 0
            acts = result.decision in _ACTING
            chosen = result.skill if acts else first
            answers.append(Answer(chosen, acts, result.arguments, seconds, judged * suffix))
    return answers, model


def _listed(skill: Skill) -> str:
    name = skill.replies["en"].name if "en" in skill.replies else skill.card.description
    return f"{skill.id}({', '.join(parameter.name for parameter in skill.inputs)}): {name}"


def _theirs(model: BareModel, pack: Pack, text: str) -> Answer:
    message = "\n".join(
        ["Functions:", *map(_listed, pack.skills), _INSTRUCTION, f"Request: {text}"]
    )
    began, before = time.perf_counter(), model.tokens
    (said,) = model.answer([message], 1, 32)
    seconds, tokens = time.perf_counter() - began, model.tokens - before
    for skill, arguments in _CALL.findall(said):
        if skill in pack.entries:
            return Answer(skill, True, dict(_ARGUMENT.findall(arguments)), seconds, tokens)
    named = next((word for word in re.findall(r"\w+", said) if word in pack.entries), None)
    return Answer(named, False, {}, seconds, tokens)


def _figures(rows: Sequence[Row], answers: Sequence[Answer]) -> dict[str, float]:
    """A task succeeds when the right call, with the right values, would run or be confirmed."""
    pairs = list(zip(rows, answers, strict=True))
    tasks = [(row, answer) for row, answer in pairs if row["skill"]]
    done = [
        answer.acts
        and answer.first == row["skill"]
        and all(str(answer.arguments.get(n)) == str(v) for n, v in row["arguments"].items())
        for row, answer in tasks
    ]
    return {
        "Top-1, %": 100 * fmean(answer.first == row["skill"] for row, answer in tasks),
        "Task success, %": 100 * fmean(done),
        "False triggers": sum(answer.acts for row, answer in pairs if not row["skill"]),
        "Median, ms": 1000 * median(answer.seconds for answer in answers),
        "Model tokens": fmean(answer.tokens for answer in answers),
    }


def main() -> None:
    parser = parser_for("end-to-end", __doc__)
    parser.add_argument("--model", default=SMALL_MODEL, help="one that transformers can load")
    parser.add_argument("--skills", type=Path, default=PLANT)
    default = Path(__file__).parents[1] / "plant_english.jsonl"
    parser.add_argument("--rows", type=Path, default=default, help="text, skill and arguments")
    options = parser.parse_args()
    pack = load_pack(options.skills)
    rows = [json.loads(line) for line in options.rows.read_bytes().splitlines() if line.strip()]
    alone, _ = uvloop.run(_ours(pack, Settings(profile="cpu", model=None), rows))
    ours, served = uvloop.run(_ours(pack, Settings(model=options.model, rerank="pointwise"), rows))
    assert served
    bare = BareModel(options.model, served.device, served.dtype)
    table = {
        "Skillyard, no language model": _figures(rows, alone),
        "Skillyard, with the model": (with_model := _figures(rows, ours)),
        "The bare model": (
            theirs := _figures(rows, [_theirs(bare, pack, r["text"]) for r in rows])
        ),
    }
    report(options, table, rows=len(rows), ratio=theirs["Median, ms"] / with_model["Median, ms"])


if __name__ == "__main__":
    main()
