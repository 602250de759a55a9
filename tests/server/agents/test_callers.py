"""A mounted API is called as the person who asks."""

import json

import pytest

from skillyard_skills.executor.executor import Executor
from skillyard_skills.pack import PackError, load_pack
from tests.server.agents.mes import TEXT, body, described, operation, parameter, record
from tests.skills.branches import sign_in

KEY = "k3y/of+Li="


async def test_headers_and_values_come_from_the_token(mes):
    place = [parameter("area", "query", TEXT)]
    await mes.mount(
        described(operation("post", parameters=place, **body(record(key=TEXT)))),
        headers={"Authorization": "Bearer {caller_credentials.mes}"},
    )
    values = {"area": "caller_attributes.区域", "key": "caller_credentials.mes"}
    mes.edit(effect="read", values=values)
    executor, mes.reply = Executor(load_pack(mes.path), mes.folder), (200, {"you": KEY})
    for who in ({"scope": {"区域": "华东"}}, {"mes": KEY}):
        lacking = await executor.execute("it", {}, "", authorization=sign_in(executor, **who))
        assert ("区域" if "mes" in who else "mes") in lacking.failure
    token = sign_in(executor, scope={"区域": "华东"}, mes=KEY)
    answer = await executor.execute("it", {}, "", authorization=token)
    await executor.close()
    (request,) = mes.requests
    assert (request.headers["Authorization"], request.query) == (
        f"Bearer {KEY}",
        {"area": ["华东"]},
    )
    assert (json.loads(request.body), answer.result["structured"]["you"]) == (
        {"key": KEY},
        "[secret]",
    )
    mes.edit(values=values | {"area": "caller_credentials.mes"})
    with pytest.raises(PackError, match="area: a credential goes in the body"):
        load_pack(mes.path)


async def test_a_download_is_kept_as_a_file(mes):
    await mes.mount(described(operation()), done_when="body.code == 1")
    mes.reply = (200, b"a,b\n" * 500_000, ("Content-Type", "text/csv"))
    file = (await mes.call()).result["file"]
    assert (file["name"], file["size"]) == ("orders.csv", 2_000_000)
    mes.reply = (200, {"code": 0}, ("Content-Type", "application/octet-stream"))
    assert (await mes.call()).failure == "HTTP 200: code 0"
