"""DoctorService."""

from skillyard_protos.v1 import doctor_pb2 as pb
from skillyard_server.api.service import Service
from skillyard_server.doctor import checkup
from skillyard_server.routing.access import Requester


class DoctorService(Service):
    async def diagnose(self, request: pb.DiagnoseRequest, _: Requester) -> pb.DiagnoseResponse:
        await self.flush_traces()
        return await checkup.diagnose(self.deployment, self.recorder, request.language)

    async def evaluate(self, request: pb.EvaluateRequest, _: Requester) -> pb.EvaluateResponse:
        return await checkup.evaluate(self.deployment)
