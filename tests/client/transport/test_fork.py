"""The blocking client on both sides of a fork. Each program runs in a process of its own."""

import asyncio
import os
import subprocess
import sys

import pytest

from tests.client.transport.test_network import served  # noqa: F401

PRELUDE = """
import os, signal, sys, threading
from skillyard import Client, SkillyardError

def ask(client):
    try:
        return client.ask("3号机温度多少").outcome
    except SkillyardError as error:
        return "refused" if "forked" in str(error) else repr(error)

def fork():
    if not (child := os.fork()):
        signal.alarm(30)
        print(ask(old), ask(Client(sys.argv[1])), flush=True)
        old.close()
        sys.exit()
    assert os.waitpid(child, 0)[1] == 0

signal.alarm(60)
old = Client(sys.argv[1])
"""
BUSY = """
heard, stop = set(), threading.Event()
def talk():
    while not stop.is_set():
        heard.add(ask(old))
ask(old)
(talker := threading.Thread(target=talk)).start()
fork()
stop.set(), talker.join()
assert heard <= {"done"}, heard
"""
OWN_GRPC = """
import asyncio, grpc
async def connect():
    await (channel := grpc.aio.insecure_channel(sys.argv[1])).channel_ready()
    return channel
own = (loop := asyncio.new_event_loop()).run_until_complete(connect())
ask(old)
if not os.fork():
    print(ask(old), ask(Client(sys.argv[1])), flush=True)
    os._exit(0)
os.wait()
"""


async def output_of(program, server):
    command = [
        sys.executable,
        "-c",
        f"{PRELUDE}{program}\nprint(ask(old))",
        server.listener.address,
    ]
    # Our command line sets this when it is imported. A user's program does not import it.
    env = {name: value for name, value in os.environ.items() if name != "GRPC_ENABLE_FORK_SUPPORT"}
    run = await asyncio.to_thread(subprocess.run, command, capture_output=True, text=True, env=env)
    assert run.returncode == 0, run.stderr
    return run.stdout.split()


async def test_clients_from_before_and_after_work(served):  # noqa: F811
    program = "fork(); ask(old); fork(); old.close(); fork()"
    assert await output_of(program, served) == ["done"] * 7


@pytest.mark.parametrize("program", [BUSY, OWN_GRPC], ids=["a thread's calls", "other calls"])
async def test_after_a_fork_amid_calls_they_work_or_say_why_not(served, program):  # noqa: F811
    *child, parent = await output_of(program, served)
    assert child in (["done"] * 2, ["refused"] * 2)
    assert parent == "done"
