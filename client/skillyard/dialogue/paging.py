"""Turns the pages of a long result by making its read again, so a conversation holds no list."""

from skillyard.replies.pages import LAST_PAGE
from skillyard.steps.targets import folded, grouped
from skillyard.steps.turn import Turn
from skillyard.text.answers import with_digits
from skillyard.text.language import matches, patterns
from skillyard_protos.v1 import router_pb2 as pb


def page_turns(turn: Turn, earlier: pb.Conversation, text: str) -> list[pb.Command]:
    """The reads to make, if the text asks for another page of the last reply."""
    catalog = turn.catalog
    reads = [c for c in earlier.paged if catalog.is_repeatable(catalog.described(c.skill))]
    return [
        _again(command, text, page) for command in reads if (page := page_in(text, command.page))
    ]


def asks_for_a_page(text: str) -> bool:
    return bool(page_in(text, 1))


def still_paged(
    turn: Turn, earlier: pb.Conversation, response: pb.HandleResponse
) -> list[pb.Command]:
    """The reads whose lists the reply has cut, or the earlier ones if the talk has not moved on."""
    if not any(c.HasField("execution") or c.id.startswith(turn.seed) for c in response.commands):
        return list(earlier.paged)
    cut = [(group, max(c.page for c in group)) for group in grouped(response.commands)]
    return [_again(folded(group), "", page) for group, page in cut if page > 0]


def page_in(text: str, present: int) -> int:
    for pattern in patterns("page_number"):
        if match := pattern.fullmatch(text):
            digits = with_digits(match["page"])
            return int(digits) if digits.isdecimal() else 0
    steps = {"next_page": present + 1, "previous_page": max(present - 1, 1), "last_page": LAST_PAGE}
    return next((page for kind, page in steps.items() if matches(kind, text)), 0)


def _again(command: pb.Command, text: str, page: int) -> pb.Command:
    return pb.Command(
        text=text,
        decision=pb.DECISION_EXECUTE,
        reason=pb.REASON_PAGE,
        skill=command.skill,
        confidence=command.confidence,
        call_confidence=command.call_confidence,
        arguments=command.arguments,
        sources=command.sources,
        targets=command.targets if command.targets.field else None,
        page=min(page, 1_000_000),
    )
