"""The office pack on a real server, with further skills whose words are near those of tracking."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

import skillyard_skills.packs
from skillyard import Client
from skillyard_protos.v1.access_pb2 import CreateTokenRequest
from tests.kiln import Kiln, edit, kiln_up

CONTRACT = """
service MoreService {
  rpc CancelOrder(OrderRequest) returns (Note);
  rpc QueryShipping(OrderRequest) returns (Note);
  rpc QueryProcess(Nothing) returns (Note);
  rpc Notify(NoticeRequest) returns (Note);
  rpc Salary(Nothing) returns (Secret);
  rpc Stamp(Blob) returns (Blob);
  rpc Pair(Nothing) returns (Files);
}
message Nothing {}
message Note { string note = 1; }
message Secret { string pay = 1 [(skillyard.v1.field) = {sensitive: true}]; }
message Blob { bytes data = 1 [(skillyard.v1.field) = {required: true}]; }
message Files { repeated skillyard.v1.File files = 1; }
message NoticeRequest {
  string department = 1 [(skillyard.v1.field) = {required: true, entity: "department"}];
  string content = 2 [(skillyard.v1.field) = {required: true, label: {key: "zh", value: "内容"}}];
}
"""
HANDLERS = """

def note(call, **arguments):
    return {"note": "好"}


def salary(call):
    return {"pay": "9000"}


def stamp(call, data):
    return {"data": data[::-1]}


def pair(call):
    return {"files": [File("甲方.txt", b"a"), File("乙方.txt", b"bb")]}


def _held(call):
    while (call.data_dir / f"hold-{call.caller}").exists():
        call.progress(0.4, "汇总")
        time.sleep(0.02)
"""
CARDS = {
    "cancel_order": (
        "取消订单 CancelOrder irreversible note",
        ["取消订单SO10001", "把SO10032取消掉", "SO10108这单不要了", "cancel order SO10001"],
    ),
    "query_shipping": (
        "查询发货状态 QueryShipping read note",
        ["订单SO10001发货了吗", "SO10032到哪了", "查一下SO10108的物流", "has SO10001 shipped"],
    ),
    "query_process": (
        "审批流程查询 QueryProcess read note",
        ["审批流程是怎样的", "报销要谁审批", "查一下审批流程", "what is the approval process"],
    ),
    "notify": (
        "通知部门 Notify irreversible note",
        ["通知财务部明天盘点", "告诉销售部下午开会", "把结果通知总经办", "把这个告诉销售部"],
    ),
    "salary": ("查询工资 Salary read salary", ["我的工资是多少", "查一下工资条"]),
    "stamp": ("图片加水印 Stamp read stamp", ["给图片加水印", "加个水印"]),
    "pair": ("下载合同 Pair read pair", ["下载合同", "把合同给我"]),
}


@dataclass
class Office:
    site: Kiln

    def client(self, name, *roles):
        roles = roles or ["sales"]
        token = CreateTokenRequest(name=name, roles=roles, scope={"区域": "华东"})
        return Client(self.site.running.target, token=self.site.call(token).secret)

    def hold(self, name):
        """While this file exists, that caller's reports do not finish."""
        path = self.site.folder / "packs" / "office" / f"hold-{name}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        return path


def write_pack(pack):
    office = Path(skillyard_skills.packs.__file__).with_name("office")
    shutil.copytree(office, pack, ignore=shutil.ignore_patterns("__pycache__"))
    edit(pack / "handlers.py", "time.sleep(_SECONDS_A_REGION)", "_held(call)")
    for name, more in (("office.proto", CONTRACT), ("handlers.py", HANDLERS)):
        (pack / name).write_text((pack / name).read_text("utf-8") + more, "utf-8")
    settings = yaml.safe_load((pack / "pack.yaml").read_text("utf-8"))
    for id, (about, examples) in CARDS.items():
        name, rpc, effect, handler = about.split()
        card = dict(id=id, name=name, description=name, rpc=rpc, effect=effect, examples=examples)
        (pack / "cards" / f"{id}.yaml").write_text(yaml.safe_dump(card))
        settings["bindings"][id] = {"python": f"handlers:{handler}"}
    (pack / "pack.yaml").write_text(yaml.safe_dump(settings))


@pytest.fixture(scope="package")
def office(tmp_path_factory):
    folder = tmp_path_factory.mktemp("office")
    write_pack(folder / "pack")
    with kiln_up(folder) as site:
        yield Office(site)
