"""Runs every lint rule over a pack."""

import asyncio
from collections.abc import Collection
from functools import partial

from skillyard.transport.backend import Backend
from skillyard_protos.v1.router_pb2 import RecallRequest, RerankRequest
from skillyard_server.evaluation.lint.calls import call_findings
from skillyard_server.evaluation.lint.findings import Finding
from skillyard_server.evaluation.lint.overlap import RankedExample, overlap_findings
from skillyard_server.evaluation.lint.replies import reply_findings
from skillyard_server.evaluation.lint.wording import unused_findings, wording_findings
from skillyard_server.evaluation.retries import ROW_TIMEOUT
from skillyard_server.evaluation.similarity import CardSimilarity
from skillyard_server.observability.progress import Progress, with_progress
from skillyard_server.release.preprocessor import Preprocessor, summary_of
from skillyard_server.routing.engine import Engine
from skillyard_skills.pack import Pack
from skillyard_skills.pack.template_limits import limit_violations


async def lint_pack(
    engine: Engine, progress: Progress, only: Collection[str] = ()
) -> list[Finding]:
    pack, settings = engine.release.pack, engine.settings
    only = only or pack.entries
    # A description may be longer than a sentence may, and its start says what the skill is.
    sentences = [
        (skill.id, text[: settings.max_text_length])
        for skill in pack.routed_skills
        if skill.id in only
        for text in skill.card.examples or [summary_of(skill)]
    ]
    rank = partial(_ranked, engine, settings.margin)
    at_once = engine.models.at_once
    examples = await with_progress("Trying examples", rank, sentences, at_once, progress)
    similarity = await CardSimilarity.of(pack, engine.models, progress, engine.release.embeddings)
    findings = [each for entry in pack.entries.values() for each in wording_findings(entry)]
    findings += unused_findings(pack)
    findings += await call_findings(engine, only, progress)
    findings += await asyncio.to_thread(reply_findings, pack, only)
    findings += await asyncio.to_thread(_runaway_findings, pack, only)
    findings += overlap_findings(
        pack.routed_skills, Preprocessor(pack), examples, similarity.nearest()
    )
    return sorted(
        (each for each in findings if each.skill in only), key=lambda each: (each.skill, each.rule)
    )


def _runaway_findings(pack: Pack, only: Collection[str]) -> list[Finding]:
    fix = "Move the work into the handler, and leave the card a short template or expression."
    return [
        Finding(skill, "runaway", problem, fix, "error")
        for skill, entry in pack.entries.items()
        if skill in only
        for problem in limit_violations(pack, entry)
    ]


async def _ranked(backend: Backend, margin: float, sentence: tuple[str, str]) -> RankedExample:
    skill, text = sentence
    recalled = await backend.recall(RecallRequest(text=text), ROW_TIMEOUT)
    # The skill is entered by hand: a filter on its role or hours is no fault of its card.
    skills = dict.fromkeys([skill, *(each.skill for each in recalled.candidates)])
    ranked = await backend.rerank(RerankRequest(text=text, skills=list(skills)), ROW_TIMEOUT)
    scores = {each.skill: each.score for each in ranked.candidates}
    own = scores.pop(skill)
    return RankedExample(skill, text, next((s for s in scores if own - scores[s] <= margin), None))
