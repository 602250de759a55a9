"""How a command is worded, and how it is found again in a sentence or in a line of a reply."""

import re
from dataclasses import dataclass, field, replace

VAGUE = "handle"
"""The verb that leads to a choice between `OFFERS`."""
OFFERS = ("ship", "tune")
READS = ("show", "inspect", "survey")
AT_ONCE = ("start", "pay", "build")
"""The writes that need no confirmation."""
JOBS = ("build", "survey", "migrate")
STEPS = {"overhaul": ("start", "ship"), "settle": ("ship", "pay")}
OWNER, OTHER, STRANGER = "ann", "bob", "eve"
APPROVERS = ("cai", "dan")
ROLES = dict.fromkeys((OWNER, *APPROVERS), ("boss",))
APPROVAL_SECONDS = 600
CHINESE = {
    "show": "查看",
    "inspect": "巡查",
    "start": "启动",
    "tune": "微调",
    "ship": "发运",
    "repair": "报修",
    "overhaul": "大修",
    "refund": "退款",
    "pay": "拨款",
    "settle": "结算",
    "build": "组装",
    "survey": "盘点",
    "migrate": "迁移",
    VAGUE: "处理",
}
ASIDES = {"zh": "你能做什么", "en": "what can you do"}
VALUES = {
    "job": re.compile(r"(?<!\d)(\d{4})(?!\d)号?"),
    "level": re.compile(r"(?<!\d)(\d{3})(?!\d)档?"),
}
_VERBS = {word: verb for verb, chinese in CHINESE.items() for word in (verb, chinese)}
_VERB = re.compile("|".join(_VERBS))


@dataclass(frozen=True)
class Command:
    """What is not stated is empty, or zero."""

    verb: str = ""
    job: int = 0
    level: int = 0
    grouped: bool = field(default=False, compare=False)
    """Its job is one of several that were named together."""

    @classmethod
    def found_in(cls, text: str) -> "Command":
        verb = _VERB.search(text)
        job, level = (int(m[1]) if (m := value.search(text)) else 0 for value in VALUES.values())
        return cls(_VERBS[verb[0]] if verb else "", job, level)

    def for_each_job_in(self, text: str) -> list["Command"]:
        jobs = dict.fromkeys(map(int, VALUES["job"].findall(text)))
        return [replace(self, job=job, grouped=True) for job in jobs] if len(jobs) > 1 else [self]

    def worded(self, language: str, *others: "Command") -> str:
        """With the jobs of the `others` as further targets."""
        jobs = "/".join(str(each.job) for each in (self, *others))
        if language == "en":
            return f"{self.verb} job {jobs}" + f" at level {self.level}" * bool(self.level)
        return f"按{self.level}档" * bool(self.level) + f"{CHINESE[self.verb]}{jobs}号"

    @property
    def skills(self) -> tuple[str, ...]:
        """Those that the plant may see of it."""
        return OFFERS if self.verb == VAGUE else STEPS.get(self.verb, (self.verb,))

    @property
    def needs_approval(self) -> bool:
        even = (self.job + self.level) % 2 == 0
        return self.verb in ("refund", "migrate") or ("pay" in self.skills and even)

    def covers(self, other: "Command") -> bool:
        """Whether `other` is this command, a step of it, or this command with its gaps filled."""
        same_skill = self.verb in ("", other.verb) or other.verb in self.skills
        return same_skill and self.job == other.job and self.level in (0, other.level)

    def __str__(self) -> str:
        return self.worded("en")
