"""The plant's skills, from the SDK's pipeline to SQLite. Routing is scripted; the rest is real."""

import re
from datetime import datetime
from functools import cache

from skillyard import AsyncClient, FakeBackend, FakeSkill
from skillyard_protos.v1 import catalog_pb2, router_pb2
from skillyard_protos.values import from_struct, to_struct
from skillyard_skills.executor.executor import Executor
from skillyard_skills.pack import PLANT, load_pack
from skillyard_skills.pack.validation import problems_with

WEDNESDAY = datetime(2026, 3, 18, 10).astimezone()
SENTENCES = {"zh": "处理", "en": "go"}


@cache
def plant_pack():
    return load_pack(PLANT)


def in_full(arguments):
    """Tests write times short, in the machine's zone. A contract takes one spelling only."""

    def full(time):
        return datetime.fromisoformat(time).astimezone().isoformat()

    return arguments | {
        name: "/".join(map(full, arguments[name].split("/")))
        for name in arguments.keys() & {"period", "due"}
        if not re.search(r":\d\d[+-]", arguments[name])
    }


class Plant(FakeBackend):
    def __init__(self, folder, pack=None):
        super().__init__(FakeSkill("unused", {}))
        self.pack, self.now = pack or plant_pack(), WEDNESDAY
        self.executor = Executor(self.pack, folder, clock=lambda: self.now.timestamp())
        self.answers = []

    async def say(self, skill, language="zh", **arguments):
        self.arguments, client = in_full(arguments), AsyncClient(self, timeout=600)
        result = await client.ask(SENTENCES[language], skill=skill)
        waits = result.needs_confirmation and result.outcome is None
        return await client.confirm(result) if waits else result

    async def output(self, skill, **arguments):
        result = await self.say(skill, **arguments)
        assert result.outcome == "done", result.reply
        return result.output

    async def suggestions(self, skill, **arguments):
        first = len(self.answers)
        await self.output(skill, **arguments)
        return [(s.skill, from_struct(s.arguments)) for s in self.answers[first].suggestions]

    async def list_skills(self, request, timeout):
        return catalog_pb2.ListSkillsResponse(skills=self.pack.skills)

    async def extract_arguments(self, request, timeout):
        return router_pb2.ExtractArgumentsResponse(
            arguments=to_struct(self.arguments),
            problems=problems_with(self.pack.entries[request.skill].skill.inputs, self.arguments),
        )

    async def prepare(self, request, timeout):
        return await self.executor.prepare(request.skill, from_struct(request.arguments), "")

    async def execute(self, request, timeout):
        arguments, token = from_struct(request.arguments), request.confirmation_token
        self.answers.append(await self.executor.execute(request.skill, arguments, "", token))
        return self.answers[-1]
