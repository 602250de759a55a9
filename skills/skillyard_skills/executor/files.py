"""Keeps the files in a skill's response for its caller, and gives a skill those in its request."""

import base64
import mimetypes
import re
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from skillyard_protos.status import Cause
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.v1.file_pb2 import File, GetFileResponse
from skillyard_protos.v1.skill_pb2 import Parameter
from skillyard_protos.values import from_struct, to_struct
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.access.tokens import Identity
from skillyard_skills.bindings.outcomes import not_started
from skillyard_skills.executor.at_most_once import journaled
from skillyard_skills.executor.calls import CheckedCall, Run
from skillyard_skills.executor.spreadsheets import XLSX
from skillyard_skills.journal.files import PART_BYTES, Files

MAX_FILE_BYTES = 20 << 20
_TOLD = ("name", "media_type", "size")
_MAX_NAME = 80  # In characters, so that it fits a file system's 255 bytes.
_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"|?*\u200e\u200f\u2028-\u202e\u2066-\u2069]')
_MEDIA_TYPE = re.compile(r"[\w.+-]{1,100}/[\w.+-]{1,100}(; ?charset=[\w-]{1,40})?", re.ASCII)


@dataclass(frozen=True)
class WithFiles:
    files: Files
    inner: Run

    async def run(self, call: CheckedCall) -> pb.ExecuteResponse:
        skill = call.entry.skill
        try:
            call = await self.described(call, with_content=True)
        except RefusedError as error:
            return not_started(pb.FAULT_REPORTED, str(error))
        answer = await self.inner(call)
        if answer.outcome != pb.OUTCOME_DONE or not any(map(is_a_file, skill.outputs)):
            return answer
        result = from_struct(answer.result)
        for field in {name: None for name, _ in files_in(skill.outputs, result)}:
            try:
                for _, file in files_in(skill.outputs, {field: result[field]}):
                    kept = await journaled(partial(self._keep, call.origin.identity, file))
                    file.clear()
                    file.update(as_json(kept))
            except RefusedError as error:
                if call.only_reads:
                    failed, fault = pb.OUTCOME_FAILED, pb.FAULT_CONTRACT
                    return pb.ExecuteResponse(
                        outcome=failed, fault=fault, failure=str(error), attempts=answer.attempts
                    )
                del result[field]  # The write is done, without it.
                answer.failure = str(error)
        answer.result.CopyFrom(to_struct(result))
        return answer

    async def described(self, call: CheckedCall, *, with_content: bool = False) -> CheckedCall:
        """With the true name and size of each file in the arguments. Raises RefusedError."""
        inputs = call.entry.skill.inputs
        if not any(map(is_a_file, inputs)):
            return call
        arguments = deepcopy(call.arguments)
        for _, file in files_in(inputs, arguments):
            if not file.get("id"):
                name, size = safe_name(file.get("name", "")), len(_content(file))
                file.update(name=name, media_type=_media_type(file, name), size=size)
                continue
            kept = await journaled(partial(self._read, call.origin.caller, file, with_content))
            file.update(as_json(kept), content=base64.b64encode(kept.content).decode())
        return replace(call, arguments=arguments)

    async def get(self, id: str, caller: str, page_token: str) -> GetFileResponse:
        if page_token and not (page_token.isdecimal() and len(page_token) < 9):
            raise RefusedError(Cause.INVALID_REQUEST, "page_token is not one of ours")
        number = int(page_token or 0)
        file = await journaled(lambda: self._part(caller, id, number))
        more = (number + 1) * PART_BYTES < file.size
        return GetFileResponse(file=file, next_page_token=str(number + 1) if more else "")

    def _keep(self, who: Identity, file: Mapping[str, Any]) -> File:
        if file.get("id") and not file.get("content"):
            return self._read(who.name, {"id": file["id"]}, False)
        name, content = safe_name(file.get("name", "")), _content(file)
        if len(content) > MAX_FILE_BYTES:
            message = f"{name} has more than {MAX_FILE_BYTES >> 20} MiB, and was not kept"
            raise RefusedError(Cause.INVALID_REQUEST, message)
        return self.files.add(
            who, File(name=name, media_type=_media_type(file, name), content=content)
        )

    def _read(self, caller: str, stated: Mapping[str, Any], whole: bool) -> File:
        file = self._part(caller, stated["id"], 0)
        # A confirmation shows what was stated, so that must be what is sent.
        true = as_json(file)
        if stated.get("content") or any(stated.get(k) not in (None, "", true[k]) for k in _TOLD):
            message = f"{file.id} is {file.name}, and not the file described; nothing ran"
            raise RefusedError(Cause.INVALID_ARGUMENTS, message)
        numbers = range(1, -(-file.size // PART_BYTES))
        rest = (self._part(caller, file.id, number).content for number in numbers)
        file.content = b"".join([file.content, *rest]) if whole else b""
        return file

    def _part(self, caller: str, id: str, number: int) -> File:
        if file := self.files.part(caller, id, number):
            return file
        raise RefusedError(Cause.NOT_FOUND, f"you have no file {id[:40]!r}, or it has expired")


def is_a_file(parameter: Parameter) -> bool:
    return parameter.rules.format == "file"


def files_in(
    parameters: Sequence[Parameter], values: Mapping[str, Any]
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each after its field's name."""
    for parameter in filter(is_a_file, parameters):
        if value := values.get(parameter.name):
            yield from (
                (parameter.name, file) for file in (value if parameter.repeated else [value])
            )


def as_json(file: File) -> dict[str, Any]:
    return {"id": file.id, "name": file.name, "media_type": file.media_type, "size": file.size}


def safe_name(name: str) -> str:
    """One that any system can save under, in the folder that it is given."""
    name = _NOT_IN_A_NAME.sub("_", re.split(r"[/\\]", name)[-1]).strip(". ") or "file"
    stem, dot, extension = name.rpartition(".") if "." in name[-10:] else (name, "", "")
    return stem[: _MAX_NAME - len(dot + extension)] + dot + extension


def _content(file: Mapping[str, Any]) -> bytes:
    return base64.b64decode(file.get("content", ""))


def _media_type(file: Mapping[str, Any], name: str) -> str:
    if _MEDIA_TYPE.fullmatch(stated := str(file.get("media_type", ""))):
        return stated
    known = XLSX if name.lower().endswith(".xlsx") else mimetypes.guess_type(f"/{name}")[0]
    return known or "application/octet-stream"
