"""A pack of a company's branches, whose skills are held to the caller's region."""

import json

from skillyard_skills.access.credentials import sealed
from skillyard_skills.access.tokens import OWNER, Keyring, Principal, hashed
from tests.skills import pack_files

PROTO = """
syntax = "proto3";
package branches.v1;
import "skillyard_protos/v1/options.proto";

service Branches {
  rpc Sales(SalesRequest) returns (Seen);
  rpc Debt(DebtRequest) returns (Seen);
  rpc Stock(StockRequest) returns (Seen);
  rpc Close(StockRequest) returns (Seen);
  rpc Hours(HoursRequest) returns (Seen);
  rpc Login(Nothing) returns (Seen);
}
enum Region {
  REGION_UNSPECIFIED = 0;
  EAST = 1 [(skillyard.v1.alias) = "华东"];
  SOUTH = 2 [(skillyard.v1.alias) = "华南"];
  NORTH = 3 [(skillyard.v1.alias) = "华北"];
}
message SalesRequest {
  Region region = 1 [(skillyard.v1.field) = {label: {key: "zh" value: "区域"}}];
  string customer = 2 [(skillyard.v1.field) = {entity: "customer"}];
}
message DebtRequest {
  string customer = 1 [(skillyard.v1.field) = {
    entity: "customer", required: true, label: {key: "zh" value: "客户"}
  }];
}
message StockRequest {
  repeated Region regions = 1 [(skillyard.v1.field) = {
    required: true, allow_empty: true, label: {key: "zh" value: "区域"}
  }];
}
message HoursRequest {
  optional int64 number = 1 [(skillyard.v1.field) = {default_value: {number_value: 1}}];
  string branch = 2 [(skillyard.v1.field) = {entity: "branch"}];
}
message Nothing {}
message Seen { string seen = 1; }
"""
HANDLERS = """
import json

def seen(call, **arguments):
    return {"seen": json.dumps(arguments, sort_keys=True)}

def login(call):
    (call.data_dir / "login").write_text(call.credentials["erp"])
    raise OSError(f"bad key {call.credentials['erp']}")
"""
CUSTOMERS = """id,name,aliases,区域
C-1,上海恒达机械,恒达,华东
C-2,广州恒达电子,恒达,华南
C-3,北京恒达贸易,恒达,华北
C-4,深圳远航科技,远航,华南
C-5,散客,,
"""
BRANCHES = "id,name,aliases\nB-1,一厂,老厂\nB-2,二厂,新厂\nB-3,三厂,新厂|B-1\n"
CARDS = {
    "sales": """name: 查销售额
description: 查询一个区域的销售额
effect: read
examples: [华东的销售额是多少, 查一下华南的销售额, 销售额多少]
restrict:
  region: {attribute: 区域, exempt_roles: [director]}
  customer: {attribute: 区域, exempt_roles: [director]}
""",
    "debt": """name: 查欠款
description: 查询一个客户的欠款
effect: read
examples: [远航欠款多少, 查一下远航的欠款]
restrict: {customer: 区域}
""",
    "stock": """name: 查库存
description: 查询各区域的库存
effect: read
examples: [华东的库存还有多少, 查一下华东和华南的库存]
restrict: {regions: 区域}
""",
    "close": "name: 封账\ndescription: 给区域封账\neffect: write\nrestrict: {regions: 区域}",
    "hours": "name: 工时\ndescription: 查工时\neffect: read\nrestrict: {number: 工号, branch: 厂}",
    "login": "name: 登录\ndescription: 登录ERP系统\neffect: read\nretries: 0\nexamples: [登录ERP]",
}


def write(folder):
    manifest = {
        "name": "branches",
        "entities": {"customer": "customers.csv", "branch": "branches.csv"},
        "bindings": {s: {"python": f"handlers:{s if s == 'login' else 'seen'}"} for s in CARDS},
    }
    files = {
        "pack.yaml": json.dumps(manifest),
        "branches.proto": PROTO,
        "handlers.py": HANDLERS,
        "customers.csv": CUSTOMERS,
        "branches.csv": BRANCHES,
    }
    cards = {f"cards/{s}.yaml": f"id: {s}\nrpc: {s.title()}\n{text}" for s, text in CARDS.items()}
    return pack_files.write(folder, files | cards)


def sign_in(executor, name="li", roles=(), scope=None, **credentials):
    """Gives the executor one more token, and returns its header."""
    token = f"token-of-{name}"
    known = executor.keyring.principals or {"": OWNER}
    principal = Principal(name, tuple(roles), scope or {}, sealed(token, credentials))
    executor.keyring = Keyring({**known, hashed(token): principal})
    return f"Bearer {token}"
