"""The review queue: pending rows, and doubtful traffic that nobody rated, the most useful first."""

from collections import Counter
from collections.abc import Iterator
from datetime import tzinfo
from itertools import islice

from skillyard_protos.v1 import feedback_pb2 as pb
from skillyard_protos.v1 import router_pb2
from skillyard_protos.v1.trace_pb2 import SearchTracesRequest, Trace
from skillyard_server.feedback.implicit import (
    A_GUESS,
    BY_THE_RANKING,
    asks_for_a_skill,
    row_for,
    said_at,
)
from skillyard_server.feedback.order import Unreviewed, by_worth
from skillyard_server.feedback.store import PENDING, FeedbackStore
from skillyard_server.traces.store import TraceStore, is_routed
from skillyard_skills.pack import Pack

_ROWS, _TRACES = 1000, 1000  # The newest of each.
_UNSURE = (router_pb2.DECISION_EXECUTE_LOGGED, router_pb2.DECISION_CLARIFY)
_MISREAD = ("value", "correction", "cancellation")


def queued(
    feedback: FeedbackStore, traces: TraceStore, pack: Pack, zone: tzinfo | None, size: int
) -> pb.QueueFeedbackResponse:
    """A sentence of the traffic becomes a row only once it is offered, and so crowds none out."""
    commands = list(_commands(traces))
    doubtful = {
        command.said: _row(trace, command, zone)
        for trace, command in reversed(commands)
        if _is_doubtful(command)
    }
    known = feedback.known(doubtful)
    rows = list(feedback.listed(pb.ListFeedbackRequest(state=PENDING, page_size=_ROWS)).feedback)
    rows += (row for text, row in doubtful.items() if text not in known)
    taught = [(text, skill.id) for skill in pack.routed_skills for text in skill.card.examples]
    taught += ((row.text, row.skill or "") for row in feedback.history(pack.routed))
    order = by_worth(
        list(map(_unreviewed, rows)),
        Counter(command.said for _, command in commands),
        [text for text, _ in taught],
        Counter(skill for _, skill in taught),
    )
    offered = [(rows[place.index], place) for place in islice(order, size)]
    added = feedback.add_unrated([row for row, _ in offered if not row.id])
    queue = (
        pb.QueuedFeedback(feedback=stored, count=place.count, reasons=place.reasons)
        for row, place in offered
        if (stored := row if row.id else added.get(row.text))
    )
    counts = feedback.listed(pb.ListFeedbackRequest(page_size=1)).counts
    return pb.QueueFeedbackResponse(queue=queue, counts=counts)


def _commands(traces: TraceStore) -> Iterator[tuple[Trace, router_pb2.Command]]:
    """Newest first. A command on several targets counts once."""
    for trace in traces.whole(SearchTracesRequest(page_size=_TRACES)):
        if is_routed(trace) and not trace.redacted:
            own = filter(asks_for_a_skill, trace.response.commands)
            yield from ((trace, command) for command in own if command.target_number <= 1)


def _is_doubtful(command: router_pb2.Command) -> bool:
    declined = command.decision == router_pb2.DECISION_REJECT and command.reason in BY_THE_RANKING
    return command.decision in _UNSURE or declined or _is_misread(command)


def _is_misread(command: router_pb2.Command) -> bool:
    """It has words that no argument could take."""
    faults = (each for each in command.problems if each.actual.string_value)
    return bool(command.obstacle.words or any(faults))


def _row(trace: Trace, command: router_pb2.Command, zone: tzinfo | None) -> pb.Feedback:
    row = row_for(trace, "doubt", command, None)
    row.now = said_at(trace, zone)
    return row


def _unreviewed(row: pb.Feedback) -> Unreviewed:
    labelled = row.HasField("skill")
    declined = not row.skill and row.confidence < A_GUESS  # It has a first candidate all the same.
    wrong = row.skill != row.predicted and not declined if labelled else row.kind == "rating"
    skill = row.skill if labelled else row.predicted
    return Unreviewed(row.text, skill, row.confidence, wrong or row.kind in _MISREAD)
