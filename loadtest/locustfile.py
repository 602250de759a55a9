"""Operators at the plant pack: `locust -f loadtest/locustfile.py --host HOST:PORT`.

They change nothing: each write is only decided, or is cancelled when it asks to be confirmed.
"""

import os
import random
import time
from pathlib import Path

import grpc
from grpc.experimental import gevent as grpc_gevent
from locust import User, between, task

from skillyard.transport.owner import owner_token
from skillyard_protos.v1.executor_pb2 import OUTCOME_DONE
from skillyard_protos.v1.router_pb2 import Conversation, HandleRequest, HandleResponse
from skillyard_protos.v1.router_pb2_grpc import RouterServiceStub

grpc_gevent.init_gevent()

_TIMEOUT = 2.0
_DEVICES = ["3号机", "5号机", "12号机", "3#炉", "2号空压机", "冷却泵", "A-01"]
_READS = ["{}现在温度多少", "看一下{}的转速", "{}状态怎么样", "{}有什么告警", "{}压力多少"]
_ROWS = Path(__file__).parents[1] / "skills/skillyard_skills/packs/plant/unseen.csv"
_SENTENCES = [line.rpartition(",")[0] for line in _ROWS.read_text("utf-8").splitlines()[1:]]
_OPENINGS = ["", "麻烦", "请", "师傅", "你好", "那个", "嗯", "哎", "劳驾", "对了"]
_ENDINGS = ["", "啊", "哈", "谢谢", "呀", "哦", "。", "！"]


class Operator(User):
    host = "127.0.0.1:50051"
    wait_time = between(0.5, 1.5)

    def on_start(self) -> None:
        self._channel = grpc.insecure_channel(str(self.host), [("grpc.enable_http_proxy", 0)])
        self._router = RouterServiceStub(self._channel)
        token = os.environ.get("SKILLYARD_TOKEN") or owner_token(str(self.host))
        self._metadata = (("authorization", f"Bearer {token}"),) if token else ()
        time.sleep(random.random())  # Or all would speak in the same instant.

    def on_stop(self) -> None:
        self._channel.close()

    @task(5)
    def decide_anything(self) -> None:
        text = "".join(map(random.choice, (_OPENINGS, _SENTENCES, _ENDINGS)))
        self._say("decide", HandleRequest(text=text, route_only=True))

    @task(4)
    def read_and_sometimes_follow_up(self) -> None:
        text = random.choice(_READS).format(random.choice(_DEVICES))
        earlier = self._say("read", HandleRequest(text=text), runs=True)
        if earlier and random.random() < 0.25:
            self._say("follow up", HandleRequest(text="那湿度呢", conversation=earlier), runs=True)

    @task(1)
    def correct_and_cancel(self) -> None:
        earlier = None
        for text in ("停止3号机", "不对，是12号机", "取消"):
            if not (
                earlier := self._say("dialogue", HandleRequest(text=text, conversation=earlier))
            ):
                return

    def _say(self, name: str, request: HandleRequest, *, runs: bool = False) -> Conversation | None:
        began, response = time.perf_counter(), HandleResponse()
        failure: Exception | None = None
        try:
            response = self._router.Handle(request, timeout=_TIMEOUT, metadata=self._metadata)
            if runs and response.commands[0].execution.outcome != OUTCOME_DONE:
                failure = RuntimeError(f"{request.text}: {response.reply}")
        except grpc.RpcError as error:
            failure = RuntimeError(error.code().name)
        self.environment.events.request.fire(
            request_type="Handle",
            name=name,
            response_time=1000 * (time.perf_counter() - began),
            response_length=response.ByteSize(),
            exception=failure,
        )
        return None if failure else response.conversation
