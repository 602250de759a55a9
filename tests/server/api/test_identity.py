"""A token's attributes and credentials, through a real server."""

import os

import pytest

from skillyard import InvalidRequestError
from skillyard_protos.v1 import skill_pb2
from skillyard_protos.v1.access_pb2 import CreateTokenRequest
from skillyard_protos.v1.registry_pb2 import BackupRequest
from tests.kiln import kiln_up
from tests.processes import eventually, skillyard
from tests.skills import branches

pytestmark = pytest.mark.full

KEY = "erp-k3y/0f+zhao"
REFUSED, MISSING = skill_pb2.PROBLEM_CODE_NOT_ALLOWED, skill_pb2.PROBLEM_CODE_MISSING


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("branches")
    branches.write(folder / "pack")
    with kiln_up(folder) as site:
        yield site


@pytest.fixture(scope="module")
def tokens(site):
    scopes = {"east": {"区域": "华东"}, "both": {"区域": "华东|华南"}, "none": {}, "boss": {}}
    requests = (
        CreateTokenRequest(name=name, scope=scope, roles=["director"] * (name == "boss"))
        for name, scope in scopes.items()
    )
    return {request.name: site.call(request).secret for request in requests}


@pytest.mark.parametrize(
    ("who", "skill", "text", "arguments"),
    [
        ("east", "sales", "销售额多少", {"region": "EAST"}),
        ("east", "sales", "华东的销售额是多少", {"region": "EAST"}),
        ("east", "sales", "我们区域的销售额是多少", {"region": "EAST"}),
        ("east", "debt", "恒达欠款多少", {"customer": "C-1"}),
        ("both", "stock", "库存还有多少", {"regions": ["EAST", "SOUTH"]}),
        ("boss", "sales", "华南的销售额是多少", {"region": "SOUTH"}),
        ("boss", "sales", "销售额多少", {}),
    ],
)
def test_a_sentence_need_not_name_the_speakers_own_region(
    site, tokens, who, skill, text, arguments
):
    with site.client(token=tokens[who]) as client:
        result = client.ask(text)
    assert (result.skill, result.arguments, result.outcome) == (skill, arguments, "done")


@pytest.mark.parametrize(
    ("who", "text", "code", "options"),
    [
        ("east", "华南的销售额是多少", REFUSED, ["EAST"]),
        ("east", "华东和华南的销售额是多少", REFUSED, ["EAST"]),
        ("east", "全国的销售额是多少", REFUSED, ["EAST"]),
        ("east", "所有区域的销售额是多少", REFUSED, ["EAST"]),
        ("east", "各区域的销售额是多少", REFUSED, ["EAST"]),
        ("east", "其他区域的销售额是多少", REFUSED, ["EAST"]),
        ("east", "远航欠款多少", REFUSED, ["C-1"]),
        ("both", "所有区域的库存还有多少", REFUSED, ["EAST", "SOUTH"]),
        ("both", "销售额多少", MISSING, ["EAST", "SOUTH"]),
        ("both", "恒达欠款多少", skill_pb2.PROBLEM_CODE_AMBIGUOUS, ["C-1", "C-2"]),
        ("none", "销售额多少", REFUSED, []),
    ],
)
def test_another_region_is_never_answered_with_their_own(site, tokens, who, text, code, options):
    with site.client(token=tokens[who]) as client:
        (command,) = client.ask(text).response.commands
    assert not command.HasField("execution")
    problem = command.problems[0]
    assert (problem.code, [o.value.string_value for o in problem.options]) == (code, options)


@pytest.mark.parametrize(
    "text",
    ["全国呢", "全部呢", "华南呢", "我们区域的西北销售额", "所有区域呢", "西北的销售额是多少"],
)
def test_nor_is_a_follow_up_or_an_unknown_one(site, tokens, text):
    with site.client(token=tokens["east"]) as client:
        result = client.answer(client.ask("销售额多少"), text)
    assert not any(command.HasField("execution") for command in result.response.commands)


def test_a_requests_scope_and_caller_widen_nothing(site, tokens):
    with site.client(token=tokens["east"], caller="boss", roles=["director"]) as client:
        assert client.ask("销售额多少", scope={"区域": "华南"}).arguments == {"region": "EAST"}
        for text in ("华南的销售额是多少", "恒达欠款多少"):
            assert client.ask(text, scope={"区域": "华南"}).outcome != "done"


def test_a_credential_reaches_its_handler_and_is_kept_nowhere(site):
    def token(*arguments, **options):
        return skillyard("token", *arguments, "--target", site.running.target, **options)

    flags = ["--credential", "erp", "--credential", "oa", "--scope", "pin=secret-in-scope"]
    env = os.environ | {"CREDENTIAL_OA": "oa-password"}
    made = token("create", "zhao", *flags, stdin=f"{KEY}\n", env=env)
    with site.client(token=made.stdout.strip()) as client:
        result = client.ask("登录ERP", skill="login")
    assert (site.folder / "packs/branches/login").read_text() == KEY
    (site.folder / "packs/branches/login").unlink()
    assert "bad key [secret]" in result.response.commands[0].execution.failure
    assert eventually(lambda: "bad key" in str(site.trace(result)))
    assert "secret-in-scope" not in str(site.trace(result))
    listed = token("list").stdout
    assert "erp, oa" in listed
    kept = [path.read_bytes() for path in site.folder.rglob("*") if path.is_file()]
    for content in (*kept, site.call(BackupRequest()).content, listed.encode()):
        assert KEY.encode() not in content and b"oa-password" not in content
    refused = token("create", "qian", "--credential", f"erp={KEY}")
    assert refused.returncode and "only a name" in refused.stderr and KEY not in refused.stderr


@pytest.mark.parametrize("credentials", [{"erp": "12345"}, {"a b": KEY}, {"erp": "x" * 8193}])
def test_a_credential_that_could_not_be_kept_secret_or_named_is_refused(site, credentials):
    with pytest.raises(InvalidRequestError, match="credential"):
        site.call(CreateTokenRequest(name="sun", credentials=credentials))


def test_a_speaker_with_two_regions_is_asked_between_them(site, tokens):
    with site.client(token=tokens["both"]) as client:
        asked = client.ask("销售额多少")
        assert "华南" in asked.reply and "华北" not in asked.reply
        assert client.answer(asked, "华南").arguments == {"region": "SOUTH"}
