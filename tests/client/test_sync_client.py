from concurrent.futures import ThreadPoolExecutor

import pytest

from skillyard import Client, FakeBackend, FakeSkill, InvalidRequestError


def test_threads_share_one_client():
    sentences = {f"转速调到{n}": {"speed": n} for n in range(64)}
    backend = FakeBackend(FakeSkill("set_speed", sentences, "write"))
    with Client(backend) as client, ThreadPoolExecutor(8) as threads:
        results = list(threads.map(client.ask, sentences))
    assert [result.arguments for result in results] == list(sentences.values())
    assert len(backend.calls) == 64


async def test_it_works_inside_a_running_loop(line):
    with Client(line) as client:
        assert client.confirm(client.ask("停止3号机")).outcome == "done"


def test_an_error_reaches_the_caller_and_leaves_the_client_usable(line):
    with Client(line) as client:
        with pytest.raises(InvalidRequestError):
            client.ask("")
        assert client.route("停止3号机").decision == "confirm"
        assert {s.id for s in client.skills()} == {"temperature", "set_speed", "stop", "mute"}
