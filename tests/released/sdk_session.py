"""Uses each method of the released SDK on the kiln pack: `sdk_session.py TARGET TOKEN`.

It prints the trace id of its first write.
"""

import asyncio
import sys

import pytest

from skillyard import AccessError, AsyncClient, Client, InvalidRequestError, NotFoundError, Result

target, token = sys.argv[1:]
assert not hasattr(Result, "call_confidence"), "this is not the released SDK"

with Client(target, caller="li", roles=["engineer"], token=token) as client:
    assert "open_door" in [skill.id for skill in client.skills()]

    routed = client.route("把1号烘箱调到130度")
    assert (routed.arguments, routed.outcome) == ({"oven": "O-1", "target": 130}, None)

    read = client.ask("1号烘箱目标温度是多少")
    assert (read.outcome, read.output["value"], read.reply) == ("done", 120, "目标温度 120")
    assert client.answer(read, "那2号烘箱呢").arguments == {"oven": "O-2"}
    assert client.ask("查一下2号烘箱的耗电量").outcome == "failed"

    write = client.ask("把1号烘箱调到131度")
    assert write.outcome == "done"
    client.rate(write, right=True)

    asked = client.ask("2号烘箱目标温度改一下", skill="set_target")
    assert asked.question == "argument"
    answered = client.answer(asked, "132度")
    assert (client.confirm(answered) if answered.needs_confirmation else answered).outcome == "done"

    door = client.ask("打开1号烘箱的门")
    assert (door.question, client.confirm(door).outcome) == ("confirmation", "done")
    refused = client.answer(client.ask("打开2号烘箱的门"), "取消")
    assert (refused.question, refused.outcome) == (None, None)

    with pytest.raises(NotFoundError):
        client.ask("1号烘箱湿度多少", skill="no_such_skill")
    with pytest.raises(InvalidRequestError):
        client.ask("长" * 2001)

with Client(target) as anonymous, pytest.raises(AccessError):
    anonymous.skills()


async def ask(text):
    async with AsyncClient(target, token=token) as client:
        return await client.ask(text)


assert asyncio.run(ask("1号烘箱湿度多少")).output["value"] == 40
print(write.trace_id)
