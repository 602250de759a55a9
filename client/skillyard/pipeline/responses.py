"""The last step: runs what was decided, and puts the response and its conversation together."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

from skillyard.dialogue import context
from skillyard.dialogue.action import Action
from skillyard.dialogue.policy import Dialogue
from skillyard.dialogue.reply import opening_lines, reply_to
from skillyard.dialogue.tracking import response as tracking
from skillyard.dialogue.tracking.answers import Told
from skillyard.dialogue.tracking.tracker import Tracker
from skillyard.replies.names import add_names, names_in
from skillyard.replies.parts import parts_of
from skillyard.replies.wording import Wording
from skillyard.steps import execution, gate, passing, targets
from skillyard.steps.turn import Turn
from skillyard_protos.v1 import router_pb2 as pb


async def respond(
    turn: Turn, dialogue: Dialogue, tracker: Tracker, action: Action, language: str
) -> pb.HandleResponse:
    turn = replace(turn, language=language)
    catalog, commands = turn.catalog, [deepcopy(command) for command in action.commands]
    context.carry(commands, dialogue.subject, catalog)
    for command in commands:
        gate.decline_if_not_allowed(command)
    if runs := not (turn.request.route_only or action.ends):
        execution.identify(turn, commands)
    elif passing.may_take(turn, commands[0]):
        passing.fill(turn, commands[0], dialogue.result)
    response = pb.HandleResponse(dropped=action.dropped, release=catalog.about.release)
    response.commands.extend(targets.spread(commands, catalog))
    response.dropped.extend(await dialogue.waiting.retry())
    pending = None
    if runs:
        late = dialogue.lapsed and bool(action.tokens)  # A token can outlast its conversation.
        pending = await execution.run(
            turn, response.commands, action.tokens, late=late, result=dialogue.result
        )
        targets.drop_displaced(response.commands)
    # Only now, since an error above says that nothing was changed.
    tracked = await (tracker.taken_back if action.ends else tracker.corrected)(response.commands)
    asked = [pending.command, *pending.remaining] if pending else []
    earlier = filter(None, [dialogue.subject, action.not_undone])
    names = names_in([*earlier, *response.dropped, *response.commands], catalog.skills, language)
    add_names([*response.commands, *asked], catalog.skills, names)
    response.conversation.CopyFrom(dialogue.next_conversation(response, pending, language, action))
    told = [*response.dropped, *response.commands]
    not_undone = None if tracked else action.not_undone
    lines = reply_to(response, turn, not_undone, names, [*tracker.unconfirmed(), *tracked])
    response.conversation.paged.extend(dialogue.paged(response))
    result = passing.result_after(response.commands, dialogue.result, turn)
    return _finished(
        response, turn, lines, tracking.tracked_after(told, dialogue.own.tracked), result
    )


async def respond_with(
    turn: Turn, dialogue: Dialogue, tracker: Tracker, told: Told
) -> pb.HandleResponse:
    """For a turn that was about approvals or jobs. It leaves the conversation's subject alone."""
    turn = replace(turn, language=tracker.language)
    dropped = await dialogue.moved_on()
    response = pb.HandleResponse(dropped=dropped, release=turn.catalog.about.release)
    question = tracking.question_of(told, turn)
    left = dialogue.next_conversation(response, question, turn.language, Action(()))
    response.conversation.CopyFrom(left)
    response.commands.extend(tracking.commands_of(told, turn))
    lines = opening_lines(response, turn, Wording(turn.language))
    lines += [*tracker.unconfirmed(told.tracking.ids), *told.lines]
    own = [c for c, call in zip(response.commands, told.calls, strict=False) if call.is_own]
    result = passing.result_after(own, dialogue.result, turn)
    tracked = tracking.tracked_after_answer(told, dialogue.own.tracked)
    return _finished(response, turn, lines, tracked, result)


def _finished(
    response: pb.HandleResponse,
    turn: Turn,
    lines: Sequence[str],
    tracked: pb.Tracked,
    result: pb.LastResult | None,
) -> pb.HandleResponse:
    response.trace_id = response.conversation.trace_id = turn.request.trace_id
    response.reply = "\n".join(lines)
    response.parts.extend(parts_of(lines))
    kept = pb.Conversation(tracked=tracked if tracked.ByteSize() else None, result=result)
    response.conversation.MergeFrom(kept)
    return response
