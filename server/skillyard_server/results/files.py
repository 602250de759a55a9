"""Fetches a file that the executor keeps."""

from collections.abc import AsyncIterator, Awaitable, Callable

from skillyard_protos.v1.file_pb2 import File, GetFileRequest, GetFileResponse

GetFile = Callable[[GetFileRequest], Awaitable[GetFileResponse]]


async def file_parts(get: GetFile, file_id: str, caller: str) -> AsyncIterator[File]:
    """There is at least one, and each has the whole file's name, type and size."""
    page = await get(GetFileRequest(id=file_id, caller=caller))
    yield page.file
    while token := page.next_page_token:
        page = await get(GetFileRequest(id=file_id, caller=caller, page_token=token))
        yield page.file


async def whole_file(get: GetFile, file_id: str, caller: str) -> File:
    parts = [part async for part in file_parts(get, file_id, caller)]
    parts[0].content = b"".join(part.content for part in parts)
    return parts[0]
