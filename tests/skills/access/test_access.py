"""The executor checks status, roles, environment and hours itself."""

from datetime import UTC, datetime, time, timedelta

import grpc
import pytest

from skillyard_protos.status import Cause, Refusal
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_skills.access.rules import AccessContext
from tests.skills import pack_files
from tests.skills.process import ExecutorProcess


@pytest.mark.parametrize(
    ("span", "inside", "outside"),
    [("08:00-17:30", [8, 17], [7, 18]), ("22:00-06:00", [22, 0, 5], [6, 21])],
)
def test_hours_leave_out_their_end_and_may_cross_midnight(span, inside, outside):
    skill = Skill(access={"hours": [span]})
    assert [h for h in inside + outside if AccessContext([], "", time(h)).denial(skill)] == outside


def test_a_barred_call_runs_nothing(tmp_path):
    there = datetime.now(UTC) + timedelta(hours=14)
    hours = f"{there - timedelta(minutes=30):%H:%M}-{there + timedelta(minutes=30):%H:%M}"
    files = pack_files.bench()
    files["cards/read.yaml"] += f"\nroles: [fitter, boss]\nenvironments: [line]\nhours: [{hours}]"
    files["cards/write.yaml"] += "\nenvironments: [lab]"
    files["cards/irreversible.yaml"] += "\nstatus: disabled"
    options = ("--environment=line", "--time-zone=Etc/GMT-14")
    with ExecutorProcess(pack_files.write(tmp_path / "pack", files), tmp_path, *options) as bench:
        for call, skill, why in [
            (bench.typed, "read", "needs the role fitter or boss"),
            (bench.execute, "write", "runs only in lab"),
            (bench.prepare, "irreversible", "is disabled"),
        ]:
            with pytest.raises(grpc.RpcError, match=why) as raised:
                call(skill, act="ok")
            assert Refusal.from_error(raised.value).cause == Cause.NOT_ALLOWED
        assert bench.runs == []
        assert bench.typed("read", roles="guest, boss", act="ok") == {"level": 5}
