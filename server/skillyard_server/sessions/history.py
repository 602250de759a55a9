"""What a chat front end sends with a message. It finds a conversation, and proves nothing."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

_TRAIL = 8  # Messages by which two chats with the same last reply are told apart.
_HEAD = 40  # Characters by which a quoted message is known.
_INSTRUCTION = 10  # A prompt has at least so many characters beside those that it quotes.
_PROMPT = 200  # No speaker's message is this long and also names a role.
# What front ends add or drop as they store a text, and what keeps a reply from being Markdown.
_LAYOUT = re.compile(r"[\s\\`\u200b-\u200d\u2060\ufeff]+")
_ROLE = re.compile(
    r"""\brole\W{1,6}(user|assistant)\b|\b(user|assistant)[*\]|]{0,2} ?[:：>]""",
    re.ASCII | re.IGNORECASE,
)


@dataclass(frozen=True)
class Message:
    is_reply: bool
    text: str


@dataclass(frozen=True)
class History:
    messages: Sequence[Message]
    """The speaker's and the replies. The last is the one to answer."""
    streamed: bool = False
    has_attachment: bool = False
    """Whether the last message came with something that is not text."""
    console: str = ""
    """The address at which the speaker can open the console."""

    @cached_property
    def depth(self) -> int:
        return sum(message.is_reply for message in self.messages)

    @cached_property
    def earlier(self) -> Sequence[Message]:
        """Without the last message, and attempts at it that got no reply."""
        last = bare(self.messages[-1].text)
        attempts = takewhile(lambda m: not m.is_reply and bare(m.text) == last, self.messages[::-1])
        return self.messages[: len(self.messages) - len(list(attempts))]

    @property
    def last_reply(self) -> str:
        return next((message.text for message in self.earlier[::-1] if message.is_reply), "")

    @property
    def follows_a_reply(self) -> bool:
        return bool(self.earlier) and self.earlier[-1].is_reply


def bare(text: str) -> str:
    return _LAYOUT.sub("", text)


def fingerprint(text: str) -> str:
    return hashlib.sha256(bare(text).encode()).hexdigest()[:24]


def trail_of(messages: Sequence[Message]) -> list[str]:
    """The latest first."""
    return [fingerprint(f"{m.is_reply} {m.text}") for m in reversed(messages[-_TRAIL:])]


def head_of(text: str) -> str:
    """Of its first line, since a quotation may spell line breaks in its own way."""
    return text.strip().partition("\n")[0][:_HEAD]


def is_transcript(text: str) -> bool:
    """Whether it sets out messages under the protocol's names for their authors."""
    roles = {(match[1] or match[2]).lower() for match in _ROLE.finditer(text)}
    return len(roles) > (len(text) < _PROMPT)


class Quotations:
    """Finds earlier messages inside a longer one."""

    def __init__(self, text: str) -> None:
        self._text, self._has_lines = bare(text), "\n" in text.strip()

    def has(self, *heads: str) -> bool:
        """In that order."""
        rest, beside = self._text, len(self._text)
        for head in map(bare, heads):
            if not head or head not in rest:
                return False
            rest, beside = rest.partition(head)[2], beside - len(head)
        return beside >= (1 if self._has_lines else _INSTRUCTION)
