"""What the commands that operate a server have in common."""

import asyncio
import contextlib
import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from google.protobuf.message import Message

from skillyard import SkillyardError
from skillyard_protos.v1.registry_pb2 import GetProgressRequest
from skillyard_server.app.admin_client import AdminClient
from skillyard_server.app.context import Context
from skillyard_server.cli.command import PACK, Work, command, with_flags
from skillyard_server.cli.flags import AsJson
from skillyard_server.cli.output import json_of, show, show_json, show_message
from skillyard_server.cli.terminal import status

_WATCH_SECONDS = 0.5


def operation(work: Work) -> Callable[..., None]:
    """Like `command`, for a coroutine whose first argument is an `Operator`."""

    @functools.wraps(work)
    async def operated(context: Context, as_json: bool, **own: Any) -> int | None:
        context = replace(context, uses_stored=False, falls_back=True)
        async with contextlib.aclosing(Operator(context, as_json)) as operator:
            return await work(operator, **own)

    return command("target", *PACK)(
        with_flags(operated, work, {"as_json": (AsJson, False)}, skipped=0)
    )


class Operator(AdminClient):
    def __init__(self, context: Context, as_json: bool) -> None:
        super().__init__(context)
        self._as_json = as_json

    async def watch(self, request: Message) -> Any:
        """Like `call`, and shows the progress of a server that takes long over it."""
        calling = asyncio.ensure_future(self.call(request))
        try:
            while not (await asyncio.wait([calling], timeout=_WATCH_SECONDS))[0]:
                with contextlib.suppress(SkillyardError):  # The call itself says what is wrong.
                    now = await self.call(GetProgressRequest())
                    if now.total > 1:
                        status.progress(now.job, now.done, now.total)
        finally:
            calling.cancel()
            status.close()
        return calling.result()

    async def listed(self, request: Message, limit: int) -> Sequence[Any]:
        """The items of `first`."""
        page = await self.first(request, limit)
        return list(getattr(page, page.DESCRIPTOR.fields[0].name))

    async def first(self, request: Message, limit: int) -> Any:
        """A response with the first items of a paged list. It says so if there are more."""
        page = await self.pages(request, limit + 1)
        items = getattr(page, page.DESCRIPTOR.fields[0].name)
        if len(items) > limit:
            status.say(f"There are more than these {limit}; give a higher --limit.")
        del items[limit:]
        return page

    def show_list(self, items: Sequence[Message], text: str) -> None:
        self.show_value([json_of(each) for each in items], text)

    def show_value(self, value: object, text: str) -> None:
        if self._as_json:
            show_json(value)
        else:
            show(text)

    def show(self, message: Message, text: str) -> None:
        show_message(message, text, as_json=self._as_json)
