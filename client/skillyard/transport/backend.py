"""The narrow interface that the pipeline is written against. Timeouts are in seconds."""

from typing import Protocol

from skillyard_protos.v1 import (
    approval_pb2,
    catalog_pb2,
    executor_pb2,
    file_pb2,
    job_pb2,
    router_pb2,
)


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

    async def list_approvals(
        self, request: approval_pb2.ListApprovalsRequest, timeout: float
    ) -> approval_pb2.ListApprovalsResponse: ...

    async def get_approval(
        self, request: approval_pb2.GetApprovalRequest, timeout: float
    ) -> approval_pb2.GetApprovalResponse: ...

    async def approve(
        self, request: approval_pb2.ApproveRequest, timeout: float
    ) -> approval_pb2.ApproveResponse: ...

    async def refuse(
        self, request: approval_pb2.RefuseRequest, timeout: float
    ) -> approval_pb2.RefuseResponse: ...

    async def list_jobs(
        self, request: job_pb2.ListJobsRequest, timeout: float
    ) -> job_pb2.ListJobsResponse: ...

    async def get_job(
        self, request: job_pb2.GetJobRequest, timeout: float
    ) -> job_pb2.GetJobResponse: ...

    async def cancel_job(
        self, request: job_pb2.CancelJobRequest, timeout: float
    ) -> job_pb2.CancelJobResponse: ...

    async def get_file(
        self, request: file_pb2.GetFileRequest, timeout: float
    ) -> file_pb2.GetFileResponse: ...
