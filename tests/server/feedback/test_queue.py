import contextlib

from skillyard_protos.v1.trace_pb2 import Trace
from skillyard_server.feedback.queue import queued
from skillyard_server.feedback.store import FeedbackStore
from skillyard_server.registry.store import Registry
from skillyard_server.settings import Settings
from skillyard_server.storage.site import Site
from skillyard_server.traces.store import TraceStore
from skillyard_skills.access.tokens import ANONYMOUS
from skillyard_skills.pack import PLANT, load_pack


def doubtful(text, caller):
    command = dict(said=text, decision="DECISION_CLARIFY", stages=[dict(name="rerank")])
    return Trace(request=dict(text=text, caller=caller), response=dict(commands=[command]))


def test_an_anonymous_turn_becomes_no_row(tmp_path):
    with contextlib.closing(Site(Settings(data_dir=tmp_path), "plant")) as site:
        feedback, traces = FeedbackStore(Registry(site.registry_db)), TraceStore(site.traces_db)
        traces.add([doubtful("看看炉子", "li"), doubtful("看看泵", ANONYMOUS.name)])
        offered = queued(feedback, traces, load_pack(PLANT), None, 10).queue
    assert [each.feedback.text for each in offered] == ["看看炉子"]
