"""A description that is mounted, and an HTTP server that stands for its system."""

import json
from urllib.parse import parse_qs, urlsplit

from skillyard.replies.outcomes import outcome_of
from skillyard.replies.pages import Page
from skillyard.replies.wording import Wording
from skillyard_server.agents.mounting import mount
from skillyard_skills.executor.executor import Executor
from skillyard_skills.pack import load_pack

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}


def parameter(name, where="query", schema=TEXT, **more):
    return {"name": name, "in": where, "schema": schema, **more}


def record(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def body(schema, kind="application/json"):
    return {"requestBody": {"content": {kind: {"schema": schema}}}}


def described(paths, **more):
    return {"openapi": "3.0.3", "paths": paths, **more}


def operation(method="get", path="/orders", **keys):
    """The paths of a description that has one operation, `it`."""
    return {path: {method: {"operationId": "it", **keys}}}


class Mes:
    def __init__(self, folder):
        self.folder, self.path, self.url = folder, folder / "tools.json", ""
        self.requests, self.reply = [], (200, {"id": 1})

    def answer(self, request):
        request.query = parse_qs(urlsplit(request.path).query, keep_blank_values=True)
        self.requests.append(request)
        return self.reply(request) if callable(self.reply) else self.reply

    async def mount(self, description, **stated):
        text = description if isinstance(description, bytes) else json.dumps(description).encode()
        (self.folder / "api.yaml").write_bytes(text)
        return await mount(self.path, {"mes": {"openapi": "api.yaml", "url": self.url} | stated})

    def tool(self, name="it"):
        return next(t for t in json.loads(self.path.read_bytes())["tools"] if t["name"] == name)

    def edit(self, name="it", /, *, properties=(), **keys):
        document = json.loads(self.path.read_bytes())
        tool = next(tool for tool in document["tools"] if tool["name"] == name)
        tool |= keys
        for key, schema in dict(properties).items():
            tool["inputSchema"]["properties"].setdefault(key, {}).update(schema)
        self.path.write_text(json.dumps(document))

    async def call(self, skill="it", /, **arguments):
        self.requests.clear()
        executor, call = Executor(load_pack(self.path), self.folder), (skill, arguments, "李")
        try:
            token = (await executor.prepare(*call)).confirmation_token
            return await executor.execute(*call, token)
        finally:
            await executor.close()

    async def said(self, skill="it", /, *, language="en", **arguments):
        answer, entries = await self.call(skill, **arguments), load_pack(self.path).entries
        words = Wording(language)
        return outcome_of(skill, arguments, answer, lambda s: entries[s].skill, words, Page(1))
