"""A thousand irreversible calls through a real executor, while things go wrong on both sides of it.

The executor's skill is bound to an HTTP server here, whose ledger says what really happened.
"""

import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from skillyard_protos.status import Refusal
from skillyard_protos.v1 import executor_pb2 as pb
from skillyard_protos.values import to_struct
from tests.skills import depot
from tests.skills.process import ExecutorProcess

pytestmark = pytest.mark.full

CALLS, KILLS, CALLERS, TIMEOUT = 1000, 8, 8, 0.5
TROUBLES = {
    "none": 72,
    "refuses": 5,
    "acts, then errs": 5,
    "acts, then hangs up": 5,
    "hangs up": 5,
    "acts, then is silent": 4,
    "acts too late": 4,
}
SENDINGS = ["once", "three at once", "gives up, then again"]


class Trial:
    def __init__(self, folder):
        draw = random.Random(4)
        self.troubles = draw.choices([*TROUBLES], [*TROUBLES.values()], k=CALLS)
        for kill in range(KILLS):
            self.troubles[60 + kill * CALLS // KILLS] = ["kills", "acts, then kills"][kill % 2]
        self.sendings = draw.choices(SENDINGS, k=CALLS)
        self.patience = [draw.uniform(0.001, 0.05) for _ in range(CALLS)]
        self.folder, self.lock = folder, threading.Lock()
        self.executors, self.arrived, self.shipped = [], [], []
        self.tokens, self.heard, self.lost = {}, [], []

    def executor(self):
        """The running one, started again if it was killed."""
        with self.lock:
            if not self.executors or self.executors[-1].process.poll() is not None:
                self.executors.append(ExecutorProcess(self.folder / "pack", self.folder))
            return self.executors[-1]

    def kill(self):
        with self.lock:
            self.executors[-1].process.kill()
            self.executors[-1].process.wait()

    def plant(self, request):
        number = int(request.path.strip("/"))
        trouble = self.troubles[number]
        self.arrived.append(number)
        if trouble == "acts too late":
            time.sleep(TIMEOUT * 1.2)
        if trouble == "none" or trouble.startswith("acts"):
            self.shipped.append(number)
        if trouble.endswith("silent"):
            time.sleep(TIMEOUT * 1.2)
        if trouble.endswith("kills") and self.arrived.count(number) == 1:
            self.kill()
        if trouble.endswith(("kills", "hangs up")):
            return None
        status = {"refuses": 409, "acts, then errs": 500}.get(trouble, 200)
        return status, {"serial_number": number, "lines": []}

    def call(self, number):
        while number not in self.tokens:
            try:
                self.tokens[number] = self.executor().prepare("ship", item=str(number))
            except grpc.RpcError as error:
                assert Refusal.from_error(error) is None, error
        sending = self.sendings[number]
        if sending == "gives up, then again":
            self.send(number, timeout=self.patience[number])
        while not self.send(number, copies=3 if sending == "three at once" else 1):
            pass

    def send(self, number, copies=1, timeout=None):
        """Returns the answers that came."""
        request = pb.ExecuteRequest(
            skill="ship",
            arguments=to_struct({"item": str(number)}),
            caller="li",
            confirmation_token=self.tokens[number],
        )
        stub, answers = self.executor().stub, []
        for sent in [stub.Execute.future(request, timeout) for _ in range(copies)]:
            if error := sent.exception():
                assert Refusal.from_error(error) is None, error
                self.lost.append(number)
            else:
                answers.append(sent.result())
        self.heard += [(number, answer) for answer in answers]
        return answers


def test_none_runs_twice_and_no_outcome_is_untrue(tmp_path):
    trial = Trial(tmp_path)
    with depot.web_server(trial.plant) as origin, ThreadPoolExecutor(CALLERS) as callers:
        binding = {"http": {"method": "POST", "url": origin + "/{item}"}}
        depot.write(tmp_path / "pack", binding, f"timeout: {TIMEOUT}")
        try:
            list(callers.map(trial.call, range(CALLS)))
            trial.kill()
            last = [answer for (answer,) in callers.map(trial.send, range(CALLS))]
        finally:
            for executor in trial.executors:
                executor.__exit__()

    assert max(Counter(trial.arrived).values()) == 1
    shipped = set(trial.shipped)
    for number, answer in trial.heard:
        assert answer.outcome == last[number].outcome
        if answer.outcome == pb.OUTCOME_DONE:
            assert (number in shipped, answer.result["serial_number"]) == (True, number)
        elif answer.outcome == pb.OUTCOME_FAILED:
            assert number not in shipped
    assert all(answer.replayed for answer in last)

    # The trial shows something only if each trouble was met, and "unknown" is not the only answer.
    met = {(trial.troubles[number], last[number].outcome) for number in trial.arrived}
    honest = {"none": pb.OUTCOME_DONE, "refuses": pb.OUTCOME_FAILED}
    assert met >= {(trouble, honest.get(trouble, pb.OUTCOME_UNKNOWN)) for trouble in trial.troubles}
    outcomes = Counter(pb.Outcome.Name(answer.outcome) for answer in last)
    assert outcomes["OUTCOME_DONE"] > CALLS / 3
    assert trial.lost
    print(
        f"{dict(outcomes)}; {len(trial.heard) + len(trial.lost)} sends, {len(trial.lost)} answers"
        f" lost, {len(trial.executors) - 1} kills, {len(shipped)} took effect"
    )
