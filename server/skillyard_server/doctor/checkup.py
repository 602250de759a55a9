"""Runs every check, and measures the stable release on its tests and feedback."""

import asyncio

from skillyard_protos.v1 import doctor_pb2 as pb
from skillyard_server.doctor import machinery, routing
from skillyard_server.doctor.faults import Fault, words
from skillyard_server.evaluation.metrics import calibration_error, reliability
from skillyard_server.evaluation.regress.comparison import figures_of, skill_pairs
from skillyard_server.evaluation.runner import Take, cases_of, rehearse
from skillyard_server.feedback.store import FeedbackStore
from skillyard_server.registry.deployment import Deployment
from skillyard_server.storage.database import StorageError
from skillyard_server.traces.recorder import Recorder


async def diagnose(
    deployment: Deployment, recorder: Recorder | None, language: str
) -> pb.DiagnoseResponse:
    found = {
        "queues": [fault async for fault in machinery.queues(deployment)],
        "models": [fault async for fault in machinery.models(deployment)],
        "executor": [fault async for fault in machinery.executor(deployment)],
        "storage": [fault async for fault in machinery.storage(deployment, recorder)],
        "freshness": [fault async for fault in machinery.freshness(deployment)],
    }
    if all(fault.advice for fault in found["models"]):
        takes = [take for take in await _takes(deployment) if not take.case.example]
        for check in (
            routing.accuracy,
            routing.reach,
            routing.clarifications,
            routing.mistakes,
        ):
            try:
                found[check.__name__] = [fault async for fault in check(deployment, takes)]
            except StorageError as error:
                found["storage"] = [Fault("storage", dict(error=error))]
    faults = sorted((f for own in found.values() for f in own), key=lambda fault: fault.advice)
    names = words(language)["checks"]
    return pb.DiagnoseResponse(
        diagnoses=[fault.diagnosis(language) for fault in faults],
        passed=[names[check] for check, own in found.items() if not own],
    )


async def evaluate(deployment: Deployment) -> pb.EvaluateResponse:
    takes = await _takes(deployment)
    labelled = [take for take in takes if not (take.case.negative or take.case.example)]
    confidences, right = [t.command.confidence for t in labelled], [t.hit for t in labelled]
    missed = (take for take in labelled if take.is_task and not take.hit)
    return pb.EvaluateResponse(
        figures=figures_of(takes),
        confusions=skill_pairs((str(t.case.skill), t.first, t.case.text) for t in missed),
        reliability=[
            pb.ReliabilityBin(count=each.count, confidence=each.confidence, accuracy=each.accuracy)
            for each in reliability(confidences, right)
        ],
        calibration_error=calibration_error(confidences, right),
    )


async def _takes(deployment: Deployment) -> list[Take]:
    """A skill that was switched off was meant to stop working."""
    release = deployment.engine.release
    history = await asyncio.to_thread(
        FeedbackStore(deployment.registry).history, release.pack.entries
    )
    cases = [c for c in cases_of([release.pack], history) if c.skill not in release.pack.disabled]
    return (await rehearse(deployment.engine, [release], cases, deployment.progress))[0]
