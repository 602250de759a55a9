"""Reads a reply as its speaker would: what each line says, and of which command."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache, lru_cache

from loadtest.simulation.vocabulary import Command
from skillyard.text.language import languages


class Says(Enum):
    DONE = auto()
    UNKNOWN = auto()
    FAILED = auto()
    """It changed nothing, and never will."""
    ENDED = auto()
    """It has not run, and never will."""
    UNFINISHED = auto()
    """A composite, whose steps follow."""
    SENT = auto()
    """It was set going, with whatever outcome."""
    NOT_WITHDRAWN = auto()
    CONFIRM = auto()
    WHICH_VALUE = auto()
    """It has not run yet."""
    WHICH_SKILL = auto()
    SUGGESTED = auto()
    WAITING = auto()
    NOTHING = auto()
    UNREADABLE = auto()
    HELD = auto()
    """It waits for approval."""
    RUNNING = auto()
    APPROVED = auto()
    CONFIRM_APPROVAL = auto()
    CONFIRM_STOP = auto()
    WHICH_CALL = auto()
    UNSURE = auto()
    """Whether a decision got through."""
    UNCHANGED = auto()
    """This turn decided nothing."""
    NOT_FOUND = auto()


QUESTIONS = (Says.CONFIRM, Says.WHICH_VALUE, Says.WHICH_SKILL, Says.SUGGESTED)
DECISIONS = (Says.CONFIRM_APPROVAL, Says.CONFIRM_STOP, Says.WHICH_CALL)
"""The questions about approvals and jobs."""
_STATES = {
    **dict.fromkeys(("refused", "withdrawn", "expired", "cancelled"), Says.ENDED),
    "waiting": Says.HELD,
    "running": Says.RUNNING,
    "done": Says.DONE,
    "failed": Says.FAILED,
    "partial": Says.UNFINISHED,
    "unknown": Says.UNKNOWN,
}
_TRACKING = {
    Says.HELD: "waits",
    Says.ENDED: "refused",
    Says.APPROVED: "approved approved_by",
    Says.RUNNING: "under_way",
    Says.DONE: "carried_out finished",
    Says.CONFIRM_APPROVAL: "confirm_approval",
    Says.CONFIRM_STOP: "confirm",
    Says.WHICH_CALL: "which",
    Says.UNSURE: "unsure",
    Says.UNCHANGED: "left lapsed unconfirmed failed own not_yours may_not no_approval "
    "no_such_place unclear",
    Says.NOT_FOUND: "unknown_id no_inbox no_such_inbox none none_of no_approvals no_match",
    Says.NOTHING: "inbox after_inbox several after_several after_which more so_far stopping "
    "already ended not_undone unchecked after_no_match after_unclear no_notice",
}
_OF_THE_LINE_BEFORE = ("tracking.under_way", "tracking.carried_out")
_PHRASES = {
    **{f"tracking.{name}": says for says, names in _TRACKING.items() for name in names.split()},
    **{f"ended.{name}": says for name, says in _STATES.items() if says == Says.ENDED},
    "needs_approval": Says.HELD,
    "running": Says.RUNNING,
    "confirm_for_approval": Says.CONFIRM,
    "partial": Says.UNFINISHED,
    "unknown": Says.UNKNOWN,
    "dropped": Says.ENDED,
    "cancelled": Says.ENDED,
    "lapsed": Says.ENDED,
    "not_run": Says.ENDED,
    "decided": Says.ENDED,
    "not_withdrawn": Says.NOT_WITHDRAWN,
    "too_late": Says.SENT,
    "too_late_open": Says.SENT,
    "standing": Says.SENT,
    "flow_stopped": Says.UNFINISHED,
    "confirm": Says.CONFIRM,
    "clarify": Says.WHICH_SKILL,
    "ask_argument": Says.WHICH_VALUE,
    "suggestion": Says.SUGGESTED,
    "waiting": Says.WAITING,
    "failed": Says.FAILED,
    "reject": Says.NOTHING,
    "clarify_not_a_command": Says.NOTHING,
    "nothing_asked": Says.NOTHING,
    "unheard": Says.NOTHING,
    "negation": Says.NOTHING,
    "capabilities": Says.NOTHING,
}
_DONE = re.compile(r"(?P<call>已\w\w \d+ 号，\d+ 档。|Done: \w+ \d+ at \d+\.)")
_LIST_OF_SKILLS = re.compile(r"(技能：|skills: )\D+")
_STEP = re.compile(r"\d+\. (.*)")
_ID = r"[AJ]\d{8}"


@dataclass(frozen=True)
class Claim:
    says: Says
    command: Command
    line: str
    replayed: bool = False
    phrase: str = ""
    """Its key in the language files."""
    id: str = ""
    """That of an approval or a job."""
    approver: str = ""
    asker: str = ""


@lru_cache(maxsize=4096)
def claims_in(reply: str) -> tuple[Claim, ...]:
    claims: list[Claim] = []
    for line in reply.splitlines():
        step = _STEP.fullmatch(line)
        claim = _claim(step[1] if step else line)
        if claim.phrase in _OF_THE_LINE_BEFORE and claims:
            claim = replace(claim, command=claims[-1].command, id=claims[-1].id)
        elif step and claims and not claim.id:  # A step that did not run has only its name.
            claim = replace(claim, command=replace(claims[-1].command, verb=claim.command.verb))
        claims += [replace(claim, command=each) for each in claim.command.for_each_job_in(line)]
    return tuple(claims)


def question_in(reply: str) -> Claim | None:
    return next(iter(questions_in(reply)), None)


def questions_in(reply: str) -> list[Claim]:
    """The question, once for each of its targets."""
    return [claim for claim in claims_in(reply) if claim.says in QUESTIONS]


def decision_in(reply: str) -> Claim | None:
    return next((claim for claim in claims_in(reply) if claim.says in DECISIONS), None)


@lru_cache(maxsize=4096)
def _claim(line: str) -> Claim:
    if found := _fields("replayed", line) or _fields("replayed_now", line):
        return replace(_claim(found["reply"]), line=line, replayed=True)
    if _DONE.fullmatch(line):
        return Claim(Says.DONE, Command.found_in(line), line)
    if found := _fields("tracking.item", line):
        for state, says in _STATES.items():
            if any(pattern.match(found["state"]) for pattern in _patterns(f"state.{state}")):
                return _with(found, says, f"state.{state}", line)
    for phrase, says in _PHRASES.items():
        if found := _fields(phrase, line):
            return _with(found, says, phrase, line)
    if found := _fields("with_reason", line):
        return replace(_claim(found["reply"]), line=line)
    says = Says.NOTHING if _LIST_OF_SKILLS.fullmatch(line) else Says.UNREADABLE
    return Claim(says, Command(), line)


def _with(found: dict[str, str], says: Says, phrase: str, line: str) -> Claim:
    named = found.get("call") or found.get("text") or ""
    asker = _fields("tracking.asked_by", named).get("caller", "")
    id, approver = found.get("id", ""), found.get("approver", "")
    return Claim(says, Command.found_in(named), line, False, phrase, id, approver, asker)


def _fields(phrase: str, line: str) -> dict[str, str]:
    """Empty if the line is not that phrase."""
    for pattern in _patterns(phrase):
        if match := pattern.fullmatch(line):
            return {"line": line, **match.groupdict()}
    return {}


@cache
def _patterns(phrase: str) -> list[re.Pattern[str]]:
    templates = (each.replies[phrase] for each in languages().values() if phrase in each.replies)
    return [*map(_pattern, templates)]


def _pattern(template: str) -> re.Pattern[str]:
    text = re.escape(template).replace(r"\{id\}", f"(?P<id>{_ID})", 1)
    text = text.replace(r"\{id\}", "(?P=id)")
    return re.compile(re.sub(r"\\{(\w+)\\}", r"(?P<\1>.+?)", text))
