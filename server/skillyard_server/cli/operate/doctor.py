"""`skillyard doctor`"""

from typing import Annotated

from typer import Option

from skillyard import UnavailableError
from skillyard_protos.v1 import doctor_pb2 as pb
from skillyard_server.app.executor_process import ExecutorError
from skillyard_server.cli.operate.operator import Operator, operation
from skillyard_server.doctor.faults import Fault
from skillyard_server.evaluation.text import one_line
from skillyard_server.models.hub import ModelError
from skillyard_server.storage.database import StorageError
from skillyard_skills.pack import PackError

# What stops the examination itself is a finding too.
_OBSTACLES: dict[type[Exception], str] = {
    ModelError: "model",
    PackError: "broken_folder",
    ExecutorError: "executor",
    StorageError: "storage",
    UnavailableError: "unreachable",
}


@operation
async def doctor(
    operator: Operator, language: Annotated[str, Option(help="en or zh.")] = "en"
) -> int:
    """Look for known faults, and give cause and remedy. Exits with 1 on a fault, not on advice."""
    try:
        found = await operator.call(pb.DiagnoseRequest(language=language))
    except tuple(_OBSTACLES) as error:
        code = next(code for kind, code in _OBSTACLES.items() if isinstance(error, kind))
        found = pb.DiagnoseResponse(diagnoses=[Fault(code, dict(error=error)).diagnosis(language)])
    parts = [
        f"{'advice' if each.advice else 'FAULT':<8}{one_line(each.problem)}\n"
        f"  why:  {one_line(each.cause)}\n  do:   {one_line(each.remedy)}"
        for each in found.diagnoses
    ]
    parts.append("\n".join(f"{'ok':<8}{check}" for check in found.passed))
    operator.show(found, "\n\n".join(parts).strip())
    return int(not all(each.advice for each in found.diagnoses))
