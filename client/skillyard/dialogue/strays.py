"""Keeps a stray yes, page turn or request for help from the skill that it resembles."""

from collections.abc import Sequence

from skillyard.dialogue.paging import asks_for_a_page
from skillyard.steps.meta import is_meta
from skillyard.steps.turn import Turn
from skillyard.text.answers import is_a_yes_or_no
from skillyard.text.language import matches
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.skill_pb2 import EFFECT_READ


def is_stray(
    turn: Turn, commands: Sequence[pb.Command], subject: pb.Command | None, *, asking: bool
) -> bool:
    """`commands` are what the text was routed to. `asking` is whether a question is open."""
    catalog, first = turn.catalog, commands[0]
    declined = all(command.decision == pb.DECISION_REJECT for command in commands)
    if declined or turn.request.skill or first.reason == pb.REASON_PAGE:
        return False
    text, card = catalog.normalize(turn.request.text), catalog.described(first.skill).card
    # A skill may be asked for in just such words, as a player is by 继续.
    # Lazy, since nearly every sentence is none of these, and each way out reads it once at most.
    own = (catalog.normalize(each.replace("_", " ")) for each in (card.name, *card.examples))
    if is_a_yes_or_no(text):
        return turn.request.HasField("conversation") and not asking and text.strip(".!") not in own
    if matches("help", text) and not is_meta(catalog.described(first.skill)):
        return not turn.request.route_only and text.strip(".!?") not in own
    # "Back" and 更多 are about pages only after a read.
    after_a_read = subject and catalog.described(subject.skill).effect == EFFECT_READ
    turns = asks_for_a_page(text) and (after_a_read or matches("page_word", text))
    return bool(turns) and not any(map(asks_for_a_page, own))


def as_declined(command: pb.Command) -> pb.Command:
    return pb.Command(
        text=command.text,
        said=command.said,
        decision=pb.DECISION_REJECT,
        reason=pb.REASON_CONFIDENCE,
        candidates=command.candidates,
        stages=command.stages,
    )
