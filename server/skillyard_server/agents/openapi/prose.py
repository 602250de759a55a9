"""What a description says in words, where its schema or its method says less."""

import re

from skillyard_server.agents.definitions import Json
from skillyard_server.agents.openapi.description import Listed, text_in

_MAX_TITLE = 24
# 状态（0待下达 1生产中） and 1-启用，2-停用. A measure word after the number makes it an amount.
_AMOUNT = "[到至个天秒分小年月周日位条次倍]"
_MEMBER = rf"(-?\d{{1,3}}) ?(?:[-=:：.、]|表示|为)? ?(?!{_AMOUNT})([\u3400-\u9fff]{{1,8}})"
_LEGEND = re.compile(
    rf"(?<![\w.]){_MEMBER}(?:[\s,，;；、/|]+{_MEMBER})+[\s)）\]】。;；]*$", re.ASCII
)
_GLOSS = re.compile(r"`(\S+)` - ([^\n]{1,40})$|(\w+) ?[-=:：] ?([\u3400-\u9fff]{1,8})", re.M | re.A)
_ACTS = re.compile(
    "del|delete|remove|reset|clear|cancel|stop|start|restart|reboot|shutdown|enable|disable|update"
    "|save|set|add|create|submit|approve|send"
)
_ACTS_IN_CHINESE = re.compile(
    "删除|清零|清空|重置|复位|取消|停止|启动|重启|启用|禁用|修改|新增|提交|下发"
)
_READS = re.compile(
    r"\b(gets?|lists?|retrieves?|returns?|query|search|find|read|page|check|download)\b"
    "|查询|查看|获取|列表|详情|分页|记录|统计"
)


def with_legend(schema: Json) -> Json:
    """Codes that are explained in its description become choices that a speaker can name."""
    about = schema.get("description", "")
    if members := [str(member) for member in schema.get("enum", ())]:
        glosses = ((a or c, b or d) for a, b, c, d in _GLOSS.findall(about))
        aliases = {code: [words.strip()] for code, words in glosses if code in members}
        if aliases:
            return {"x-aliases": aliases} | schema
    legend = _LEGEND.search(about)
    if not legend or schema.get("type") not in ("integer", "string") or about.count("等"):
        return schema
    pairs = dict(re.findall(_MEMBER, legend[0]))
    title = about[: legend.start()].strip(" (（[【:：,，")
    if re.search(r"\d", title) or not set(pairs) <= set(members or pairs):
        return schema
    codes = [int(code) if schema["type"] == "integer" else code for code in pairs]
    named = {"title": title} if 0 < len(title) <= _MAX_TITLE else {}
    return named | {"enum": codes, "x-aliases": {k: [v] for k, v in pairs.items()}} | schema


def seems_to_act(listed: Listed) -> bool:
    """Some systems delete and reset by GET. Its name or summary must not say that it reads."""
    segments = [part for part in listed.path.split("/") if part and "{" not in part]
    verb = "".join(spaced("".join(segments[-1:])).split()[:1])
    says_so = _ACTS.fullmatch(verb) or _ACTS_IN_CHINESE.search(text_in(listed.own, "summary"))
    return bool(says_so) and not _seems_to_read(listed)


def _seems_to_read(listed: Listed) -> bool:
    name = re.sub(r"Using[A-Z]+(_\d+)?$|_(get|post)$", "", text_in(listed.own, "operationId"))
    about = text_in(listed.own, "summary") or text_in(listed.own, "description")[:_MAX_TITLE]
    return bool(_READS.search(f"{spaced(name)} {about.lower()}"))


def spaced(name: str) -> str:
    return re.sub(r"[_.-]+|(?<=[a-z0-9])(?=[A-Z])", " ", name).lower()
