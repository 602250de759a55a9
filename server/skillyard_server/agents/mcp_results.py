"""What came of a call, as an MCP tool's result."""

import json

from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, ResourceLink, TextContent

from skillyard.replies.outcomes import OPEN, tracking_id
from skillyard_protos.v1.executor_pb2 import OUTCOME_DONE, Attachment
from skillyard_protos.v1.router_pb2 import HandleResponse
from skillyard_protos.values import from_struct, outcome_name
from skillyard_server.agents.definitions import Json
from skillyard_server.results.markdown import parts_as_markdown

FILE_URI = "skillyard://files/{id}"

_NOT_DONE = "It is not done. Do not run it again: pass `id` to status later, or to cancel."


def as_json(facts: Json) -> CallToolResult:
    text = json.dumps(facts, ensure_ascii=False, indent=2)
    return CallToolResult(content=[TextContent(type="text", text=text)], structured_content=facts)


def result_of(response: HandleResponse, **progress: object) -> CallToolResult:
    """Raises ToolError if the call has ended, and is not done."""
    answer = response.commands[0].execution
    facts: Json = {"outcome": outcome_name(answer), "reply": response.reply}
    if answer.outcome in OPEN:
        return as_json(facts | {"id": tracking_id(answer), **progress, "notice": _NOT_DONE})
    if answer.outcome != OUTCOME_DONE:
        raise ToolError(f"outcome {facts['outcome']}: {response.reply}")
    facts |= {"result": from_struct(answer.result), "replayed": answer.replayed}
    facts |= {"incomplete": True} if answer.incomplete else {}
    facts |= {"files": [*map(_file, answer.attachments)]} if answer.attachments else {}
    result = as_json(facts)
    if any(part.HasField("table") for part in response.parts):
        markdown = parts_as_markdown(response.parts, lambda _: "")
        result.content = [TextContent(type="text", text=markdown)]
    result.content += [
        ResourceLink(
            type="resource_link",
            uri=FILE_URI.format(id=file.id),
            name=file.name,
            mime_type=file.media_type,
            size=file.size,
        )
        for file in (attachment.file for attachment in answer.attachments)
    ]
    return result


def _file(attachment: Attachment) -> Json:
    file, rows = attachment.file, attachment.row_count
    about: Json = {"field": attachment.field, "id": file.id, "name": file.name, "size": file.size}
    return about | ({"rows": rows} if rows else {})
