import contextlib
import random

import pytest

from skillyard_protos.v1 import router_pb2
from skillyard_protos.v1.trace_pb2 import SearchTracesRequest, Trace
from skillyard_server.settings import Settings
from skillyard_server.storage.site import Site
from skillyard_server.traces.store import TraceStore
from skillyard_server.traces.traffic import traffic


@pytest.fixture
def store(tmp_path):
    with contextlib.closing(Site(Settings(data_dir=tmp_path), "any")) as site:
        yield TraceStore(site.traces_db)


def trace(seconds, skill="a", confidence=0.9, decision=router_pb2.DECISION_EXECUTE):
    command = dict(
        skill=skill, confidence=confidence, decision=decision, stages=[{"name": "rerank"}]
    )
    return Trace(
        id=f"{seconds:032x}",
        start_time={"seconds": seconds},
        request={"text": "a"},
        response={"commands": [command]},
    )


def test_retention_goes_by_count_and_by_age(store):
    def kept():
        return [each.start_time.seconds for each in store.whole(SearchTracesRequest())]

    store.add([trace(seconds) for seconds in range(1, 11)])
    assert store.prune(limit=6, before=0)
    assert kept() == [10, 9, 8, 7, 6, 5]
    assert store.prune(limit=6, before=9)
    assert not store.prune(limit=6, before=9)
    assert kept() == [10, 9]


@pytest.mark.parametrize(
    ("confidence", "unsure", "skills", "drifted"),
    [
        (0.9, 0.1, "abc", []),
        (0.7, 0.1, "abc", ["confidence"]),
        (0.9, 0.4, "abc", ["clarifications"]),
        (0.9, 0.1, "aaaabc", ["skills"]),
    ],
)
def test_drift_is_a_change_and_not_noise(store, confidence, unsure, skills, drifted):
    chance = random.Random(0)

    def turn(seconds, confidence, unsure, skills):
        asked = chance.random() < unsure
        decision = router_pb2.DECISION_CLARIFY if asked else router_pb2.DECISION_EXECUTE
        return trace(
            seconds, chance.choice(skills), confidence + chance.uniform(-0.1, 0.1), decision
        )

    store.add([turn(seconds, 0.9, 0.1, "abc") for seconds in range(1, 1400)])
    store.add([turn(seconds, confidence, unsure, skills) for seconds in range(1400, 1600)])
    found = traffic(store, now=1600, seconds=200)
    assert found.drifted == drifted
    assert sum(point.requests for point in found.load) == found.recent.sentences == 200
