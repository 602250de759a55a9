import grpc
import pytest

from skillyard_protos.status import Cause, Refusal
from skillyard_protos.v1.skill_pb2 import PROBLEM_CODE_MISSING, ArgumentProblem

PROBLEM = ArgumentProblem(code=PROBLEM_CODE_MISSING, field="device", expected="一台设备")


async def over_the_wire(abort):
    async def answer(request, context):
        await abort(context)

    handlers = {"Call": grpc.unary_unary_rpc_method_handler(answer)}
    server = grpc.aio.server(handlers=[grpc.method_handlers_generic_handler("Test", handlers)])
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    options = [("grpc.enable_http_proxy", 0)]
    async with grpc.aio.insecure_channel(f"127.0.0.1:{port}", options) as channel:
        with pytest.raises(grpc.aio.AioRpcError) as raised:
            await channel.unary_unary("/Test/Call")(b"", timeout=60)
    await server.stop(None)
    return Refusal.from_error(raised.value)


@pytest.mark.parametrize("cause", Cause)
async def test_a_refusal_arrives_whole(cause):
    refusal = Refusal(cause, "没有设备", [PROBLEM], 0.25)
    assert await over_the_wire(refusal.abort) == refusal


@pytest.mark.parametrize("message", ["", " two\nlines ", "100% %41", "nul\0byte"])
async def test_odd_messages_arrive(message):
    assert (await over_the_wire(Refusal(Cause.INTERNAL, message).abort)).message == message


async def test_a_huge_refusal_is_cut_and_keeps_its_cause():
    refusal = await over_the_wire(
        Refusal(Cause.INVALID_ARGUMENTS, "😀" * 9000, [PROBLEM] * 900).abort
    )
    assert (refusal.cause, refusal.message) == (Cause.INVALID_ARGUMENTS, "😀" * 240)
    assert refusal.problems[0] == PROBLEM


async def test_a_bare_status_is_no_refusal():
    assert await over_the_wire(lambda context: context.abort(grpc.StatusCode.UNKNOWN, "")) is None
