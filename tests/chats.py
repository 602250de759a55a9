"""A chat front end: it keeps the history, and sends all of it through the official client."""

import contextlib
import secrets
from dataclasses import dataclass, field

import httpx2
import openai

from skillyard_protos.v1.access_pb2 import CreateTokenRequest


def new_token(call, *roles):
    """`call` is the owner's `Caller`."""
    return call(CreateTokenRequest(name=f"chat-{secrets.token_hex(4)}", roles=roles)).secret


@contextlib.contextmanager
def openai_client(running, token=None, *, max_retries=0, **http):
    with openai.OpenAI(
        base_url=f"{running.console}/v1",
        api_key=token or running.token,
        max_retries=max_retries,
        http_client=httpx2.Client(trust_env=False, **http),
        timeout=60,
    ) as client:
        yield client


def user(text):
    return {"role": "user", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


@dataclass
class Chat:
    """Each has a `user` of its own unless it is given one, so that tests do not meet."""

    client: openai.OpenAI
    user: str = field(default_factory=lambda: secrets.token_hex(4))
    stream: bool = False
    window: int = 1000
    messages: list = field(default_factory=list)

    def say(self, text):
        reply = self.complete([*self.messages[-self.window :], user(text)])
        self.messages += [user(text), assistant(reply)]
        return reply

    def regenerate(self):
        text = self.messages[-2]["content"]
        del self.messages[-2:]
        return self.say(text)

    def another(self, **options):
        """A new chat of the same speaker."""
        return Chat(self.client, self.user, **options)

    def complete(self, messages, **options):
        """It leaves the history as it is."""
        options = {"model": "skillyard", "user": self.user, "stream": self.stream} | options
        answer = self.client.chat.completions.create(messages=messages, **options)
        if options["stream"]:
            return "".join(chunk.choices[0].delta.content or "" for chunk in answer)
        return answer.choices[0].message.content
