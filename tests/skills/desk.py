"""A pack of sales skills with rows, files and bytes. Its handlers are never loaded."""

from skillyard_skills.pack import load_pack
from tests.skills import pack_files

_PROTO = """
syntax = "proto3";
package desk.v1;
import "skillyard_protos/v1/options.proto";
import "skillyard_protos/v1/file.proto";

service Desk {
  rpc Sales(Query) returns (Rows);
  rpc Tidy(Query) returns (Rows);
  rpc Export(Query) returns (Report);
  rpc Send(Letter) returns (Nothing);
  rpc Mail(Query) returns (Nothing);
  rpc Odd(OddRequest) returns (OddResponse);
}
message Query {
  string period = 1 [(skillyard.v1.field) = {format: "interval"}];
  string region = 2 [(skillyard.v1.field) = {entity: "region"}];
}
message Row {
  string region = 1 [(skillyard.v1.field) = {entity: "region"}];
  int32 amount = 2;
  string code = 3;
}
message Rows { repeated Row rows = 1; }
message Report { skillyard.v1.File file = 1; string title = 2; }
message Letter {
  skillyard.v1.File file = 1;
  bytes seal = 2;
  repeated skillyard.v1.File more = 3;
  string note = 4;
}
message Nothing {}
message OddRequest { REQUEST }
message OddResponse { RESPONSE }
"""
_CARDS = {
    "sales": ("read", "查询一段时间的销售额", "[查一下销售额, 本月卖了多少钱, 昨天的销售额是多少]"),
    "tidy": ("write", "清理重复的客户记录", "[清理重复记录, 把重复的客户合并掉]"),
    "export": ("read", "导出考勤表", "[导出考勤表, 给我一份考勤表]"),
    "send": ("write", "发送一封邮件", "[发一封邮件, 写封邮件发出去]"),
    "odd": ("read", "查看天气", "[天气怎么样, 会下雨吗]"),
}


def write(folder, request="", response="", **cards):
    """Each other keyword adds lines to a card. `mail` is the rest of a composite's."""
    bound = "".join(f"  {skill}: {{python: 'handlers:{skill}'}}\n" for skill in _CARDS)
    files = {
        "pack.yaml": f"name: desk\nentities: {{region: regions.csv}}\nbindings:\n{bound}",
        "regions.csv": "id,name,aliases\nR-E,华东,East\nR-S,华南,South\n",
        "desk.proto": _PROTO.replace("REQUEST", request).replace("RESPONSE", response),
    }
    for skill, (effect, description, examples) in _CARDS.items():
        files[f"cards/{skill}.yaml"] = (
            f"id: {skill}\nname: {description}\ndescription: {description}\nrpc: {skill.title()}\n"
            f"effect: {effect}\nexamples: {examples}\n{cards.get(skill, '')}"
        )
    if "mail" in cards:
        files["cards/mail.yaml"] = pack_files.card("mail", cards["mail"])
    return pack_files.write(folder, files)


def load(folder, **parts):
    return load_pack(write(folder, **parts))
