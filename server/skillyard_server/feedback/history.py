"""What the gate tries beside the cards: accepted feedback, and what speakers lately had run."""

import logging
from functools import partial
from itertools import product

from skillyard.errors import InvalidRequestError
from skillyard.steps.gate import ACTING
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.trace_pb2 import SearchTracesRequest
from skillyard_protos.values import enum_name, outcome_name
from skillyard_server.evaluation.cases import Case
from skillyard_server.feedback.implicit import asks_for_a_skill
from skillyard_server.feedback.store import TEST, UNROUTED, FeedbackStore
from skillyard_server.labels import Label
from skillyard_server.registry.publisher import History
from skillyard_server.registry.store import Registry
from skillyard_server.release.calibration import Calibration
from skillyard_server.storage.database import StorageError
from skillyard_server.storage.site import Site
from skillyard_server.traces.commands import TAKEN
from skillyard_server.traces.store import TraceStore
from skillyard_skills.pack import Pack

log = logging.getLogger("skillyard")

# Of each decision, so that many reads do not crowd out the confirmed writes.
_TRACES, _SENTENCES = 1000, 300


def history_of(site: Site) -> History:
    feedback = FeedbackStore(Registry(site.registry_db))
    to_learn = partial(_rows_to_learn, feedback)
    return History(feedback.history, partial(_recent_traffic, site), to_learn)


def _rows_to_learn(feedback: FeedbackStore, pack: Pack, earlier: Calibration | None) -> list[Label]:
    """If there are accepted rows and none can be learned, it says why."""
    rows = feedback.training_rows(pack, earlier)
    if rows or not (unused := list(feedback.unused(pack).values())):
        return rows
    raise InvalidRequestError(
        f"no accepted row can be learned. Test sentences of a card: {unused.count(TEST)}. "
        f"Rows of a skill that is gone or internal: {unused.count(UNROUTED)}"
    )


def _recent_traffic(site: Site) -> list[Case]:
    """A speaker's yes or choice is a label. What ran at once is checked only for writes."""
    cases = []
    for decision, outcome in product(ACTING, TAKEN):
        search = SearchTracesRequest(
            decision=enum_name(pb.Decision, decision), outcome=outcome, page_size=_TRACES
        )
        try:
            traces = TraceStore(site.traces_db).whole(search)
        except StorageError as error:
            log.warning("%s; the gate tries no traffic", error)
            break
        latest: dict[str, Case] = {}
        for trace in (t for t in traces if not (t.redacted or t.request.skill)):
            for command in filter(_was_said_and_taken, trace.response.commands):
                agreed = (
                    command.decision == pb.DECISION_CONFIRM or command.reason == pb.REASON_CHOSEN
                )
                case = Case(command.said, command.skill, writes_only=not agreed, verified=agreed)
                latest.setdefault(command.said, case)
        cases += list(latest.values())[:_SENTENCES]
    return cases


def _was_said_and_taken(command: pb.Command) -> bool:
    return asks_for_a_skill(command) and outcome_name(command.execution) in TAKEN
