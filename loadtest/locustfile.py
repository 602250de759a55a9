"""An operator at the plant pack: `locust -f loadtest/locustfile.py --host HOST:PORT`."""

import random
import time

import grpc
from grpc.experimental import gevent as grpc_gevent
from locust import User, between, task

from skillyard_protos.v1.executor_pb2 import OUTCOME_DONE
from skillyard_protos.v1.router_pb2 import HandleRequest, HandleResponse
from skillyard_protos.v1.router_pb2_grpc import RouterServiceStub

grpc_gevent.init_gevent()

_TIMEOUT = 10.0
_DEVICES = ["3号机", "5号机", "12号机", "3#炉", "2号空压机", "冷却泵", "A-01"]
_READS = ["{}现在温度多少", "看一下{}的转速", "{}状态怎么样", "{}有什么告警", "{}压力多少"]


class Operator(User):
    host = "127.0.0.1:50051"
    wait_time = between(0.1, 0.5)

    def on_start(self) -> None:
        self._channel = grpc.insecure_channel(str(self.host), [("grpc.enable_http_proxy", 0)])
        self._router = RouterServiceStub(self._channel)

    def on_stop(self) -> None:
        self._channel.close()

    @task(9)
    def read(self) -> None:
        self._say("read", random.choice(_READS).format(random.choice(_DEVICES)))

    @task(1)
    def decide_a_write(self) -> None:
        """Decided and not run, so that a load test changes nothing in a real plant."""
        text = f"把{random.choice(_DEVICES)}转速调到{random.randrange(500, 3000)}"
        self._say("decide a write", text, route_only=True)

    def _say(self, name: str, text: str, *, route_only: bool = False) -> None:
        began, response = time.perf_counter(), HandleResponse()
        failure: Exception | None = None
        try:
            request = HandleRequest(text=text, route_only=route_only)
            response = self._router.Handle(request, timeout=_TIMEOUT)
            if not route_only and response.commands[0].execution.outcome != OUTCOME_DONE:
                failure = RuntimeError(f"{text}: {response.reply}")
        except grpc.RpcError as error:
            failure = RuntimeError(error.code().name)
        self.environment.events.request.fire(
            request_type="Handle",
            name=name,
            response_time=1000 * (time.perf_counter() - began),
            response_length=response.ByteSize(),
            exception=failure,
        )
