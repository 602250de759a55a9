"""The narrow interface that the pipeline is written against. Timeouts are in seconds."""

from typing import Protocol

from skillyard_protos.v1 import catalog_pb2, executor_pb2, router_pb2


class Backend(Protocol):
    """The RPCs of the same names. Implementations raise only `SkillyardError`s.

    One that keeps traces also has `async record(trace)`.
    """

    async def get_release(
        self, request: catalog_pb2.GetReleaseRequest, timeout: float
    ) -> catalog_pb2.GetReleaseResponse: ...

    async def list_skills(
        self, request: catalog_pb2.ListSkillsRequest, timeout: float
    ) -> catalog_pb2.ListSkillsResponse: ...

    async def recall(
        self, request: router_pb2.RecallRequest, timeout: float
    ) -> router_pb2.RecallResponse: ...

    async def rerank(
        self, request: router_pb2.RerankRequest, timeout: float
    ) -> router_pb2.RerankResponse: ...

    async def extract_arguments(
        self, request: router_pb2.ExtractArgumentsRequest, timeout: float
    ) -> router_pb2.ExtractArgumentsResponse: ...

    async def prepare(
        self, request: executor_pb2.PrepareRequest, timeout: float
    ) -> executor_pb2.PrepareResponse: ...

    async def revoke(
        self, request: executor_pb2.RevokeRequest, timeout: float
    ) -> executor_pb2.RevokeResponse: ...

    async def remember(
        self, request: executor_pb2.RememberRequest, timeout: float
    ) -> executor_pb2.RememberResponse: ...

    async def execute(
        self, request: executor_pb2.ExecuteRequest, timeout: float
    ) -> executor_pb2.ExecuteResponse:
        """Raises `AnswerLostError` if the call may have run; any other error means it did not."""
