"""The v1 API from generated stubs alone, as a caller in another language would use it."""

import grpc
import pytest
from google.rpc import error_details_pb2
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)
from grpc_status import rpc_status

from skillyard_protos.v1 import catalog_pb2, executor_pb2, skill_pb2
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.catalog_pb2_grpc import CatalogServiceStub
from skillyard_protos.v1.executor_pb2_grpc import ExecutorServiceStub
from skillyard_protos.v1.router_pb2_grpc import RouterServiceStub
from skillyard_protos.values import from_struct, to_struct
from tests.processes import with_token


@pytest.fixture(scope="module")
def channel(plant_server):
    with grpc.insecure_channel(plant_server.target) as channel:
        yield with_token(channel, plant_server.token)


@pytest.fixture
def router(channel):
    return RouterServiceStub(channel)


def refusal(call, request):
    with pytest.raises(grpc.RpcError) as caught:
        call(request)
    info = error_details_pb2.ErrorInfo()
    assert rpc_status.from_call(caught.value).details[0].Unpack(info)
    return caught.value.code().name, info.reason


def test_health_and_reflection(channel):
    health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
    assert health.status == health.SERVING
    database = ProtoReflectionDescriptorDatabase(channel)
    for name in ("RouterService", "CatalogService", "ExecutorService"):
        assert f"skillyard.v1.{name}" in database.get_services()
        assert database.FindFileContainingSymbol(f"skillyard.v1.{name}").service[0].name == name


def test_the_steps_one_by_one(router):
    text = "把１２號機轉速調到九百"
    recalled = router.Recall(pb.RecallRequest(text=text))
    skills = [candidate.skill for candidate in recalled.candidates]
    assert len(set(skills)) == 5
    ranked = router.Rerank(
        pb.RerankRequest(text=text, release=recalled.release, skills=skills[::-1])
    )
    assert ranked.candidates[0].skill == "set_speed"
    assert sum(candidate.score for candidate in ranked.candidates) == pytest.approx(1)
    found = router.ExtractArguments(pb.ExtractArgumentsRequest(text=text, skill="set_speed"))
    assert from_struct(found.arguments) == {"device": "M-12", "speed": 900}


def test_a_lone_wrong_candidate_is_not_trusted(router):
    ranked = router.Rerank(pb.RerankRequest(text="3号机温度多少", skills=["stop_device"]))
    assert ranked.confidence < 0.3


def test_handle_confirms_once_and_only_as_asked(router):
    def state():
        response = router.Handle(pb.HandleRequest(text="1号冷却泵状态怎么样"))
        return response.commands[0].execution.result["state"]

    asked = router.Handle(pb.HandleRequest(text="停止1号冷却泵", caller="day shift"))
    assert asked.commands[0].decision == pb.DECISION_CONFIRM
    yes = pb.HandleRequest(text="确认", caller="night shift", conversation=asked.conversation)
    assert refusal(router.Handle, yes) == ("FAILED_PRECONDITION", "CONFIRMATION_INVALID")
    assert state() == "RUNNING"

    yes.caller = "day shift"
    (command,) = router.Handle(yes).commands
    assert command.execution.outcome == executor_pb2.OUTCOME_DONE
    assert [s.name for s in command.stages] == ["normalize", "recall", "rerank", "gate", "execute"]
    assert state() == "STOPPED"
    assert router.Handle(yes).commands[0].execution.replayed


def test_the_catalogue_in_pages(channel, plant_server):
    catalog, request, ids = (
        CatalogServiceStub(channel),
        catalog_pb2.ListSkillsRequest(page_size=7),
        [],
    )
    while True:
        page = catalog.ListSkills(request)
        assert len(page.skills) <= 7
        ids += [skill.id for skill in page.skills]
        request.page_token = page.next_page_token
        if not page.next_page_token:
            break
    assert ids == sorted(set(ids))
    assert len(ids) >= 20
    skill = catalog.GetSkill(catalog_pb2.GetSkillRequest(skill="stop_device")).skill
    assert skill.effect == skill_pb2.EFFECT_IRREVERSIBLE
    about = catalog.GetRelease(catalog_pb2.GetReleaseRequest())
    assert (about.pack, about.executor_address) == ("plant", plant_server.executor)


@pytest.mark.parametrize(
    ("method", "message", "code", "reason"),
    [
        ("Handle", pb.HandleRequest(text=" \u200b"), "INVALID_ARGUMENT", "INVALID_REQUEST"),
        ("Recall", pb.RecallRequest(text="长" * 2001), "INVALID_ARGUMENT", "INVALID_REQUEST"),
        ("Recall", pb.RecallRequest(text="温度", release="old"), "NOT_FOUND", "UNKNOWN_RELEASE"),
        ("Rerank", pb.RerankRequest(text="温度"), "INVALID_ARGUMENT", "INVALID_REQUEST"),
        ("Rerank", pb.RerankRequest(text="温度", skills=["nope"]), "NOT_FOUND", "UNKNOWN_SKILL"),
        (
            "Handle",
            pb.HandleRequest(text="3号机温度", now="soon"),
            "INVALID_ARGUMENT",
            "INVALID_REQUEST",
        ),
    ],
)
def test_errors_carry_details(router, method, message, code, reason):
    assert refusal(getattr(router, method), message) == (code, reason)


def test_the_executors_refusals_come_through(channel):
    execute = ExecutorServiceStub(channel).Execute
    call = executor_pb2.ExecuteRequest(skill="stop_device", arguments=to_struct({"device": "M-03"}))
    assert refusal(execute, call) == ("FAILED_PRECONDITION", "CONFIRMATION_REQUIRED")
    call.arguments["device"] = "M-99"
    assert refusal(execute, call) == ("INVALID_ARGUMENT", "INVALID_ARGUMENTS")
