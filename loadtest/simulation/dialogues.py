"""Runs one dialogue for each seed, and judges it."""

import contextlib
import contextvars
import logging
import random
import tempfile
import traceback
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any
from unittest import mock

from loadtest.simulation.chat import Chat
from loadtest.simulation.history import History, Record
from loadtest.simulation.judge import violations
from loadtest.simulation.loop import VirtualLoop, monotonic
from loadtest.simulation.network import Network
from loadtest.simulation.plant import PLANT, Plant
from loadtest.simulation.server import Server
from loadtest.simulation.vocabulary import Command
from skillyard_protos.v1.audit_pb2 import SearchAuditRequest
from skillyard_protos.v1.executor_pb2 import Outcome
from skillyard_protos.values import enum_name
from skillyard_skills.executor import executor
from skillyard_skills.executor.releases import LoadedReleases
from skillyard_skills.journal.audit import Audit
from skillyard_skills.journal.opening import JOURNAL_FILE, Journal, open_journal
from skillyard_skills.pack import load_pack
from skillyard_skills.storage.databases import Store

_FAULT_RATES = (0.0, 0.05, 0.15, 0.3)
_MEMORY = Path("/dev/shm")  # Where a sync costs nothing.


@dataclass(frozen=True)
class Verdict:
    seed: int
    history: History
    violations: list[str]

    @property
    def rules(self) -> list[str]:
        """The names of those that were broken."""
        return sorted({violation.partition(":")[0] for violation in self.violations})

    def __str__(self) -> str:
        return "\n".join([f"seed {self.seed}", *self.history.transcript, *self.violations])


def simulate(seeds: Iterable[int]) -> Iterator[Verdict]:
    """A dialogue depends on its own seed alone."""
    with tempfile.TemporaryDirectory(dir=_MEMORY if _MEMORY.is_dir() else None) as folder:
        journal = open_journal(Path(folder, JOURNAL_FILE))
        with contextlib.closing(journal.store):
            for seed in seeds:
                with _simulated(journal):
                    verdict = contextvars.Context().run(_dialogue, seed, Path(folder), journal)
                _empty(journal.store)
                yield verdict


def _dialogue(seed: int, folder: Path, journal: Journal) -> Verdict:
    chance = random.Random(seed)
    random.seed(seed)  # For the jitter between a skill's attempts, and for ids.
    rate = chance.choice(_FAULT_RATES)
    history = History(calm=not rate)
    network, plant = Network(history, chance, rate), Plant(history, chance, rate)
    PLANT.set(plant)
    crashes: list[str] = []
    with contextlib.closing(VirtualLoop(chance, plant.lag)) as loop:
        loop.set_exception_handler(lambda _, context: crashes.append(_crash(context)))
        servers = [Server(name, _releases().stable.pack, folder, network) for name in "AB"]
        chat = Chat(servers, network)
        for stage in (chat.talk, chat.look_back):
            task = loop.create_task(stage())
            loop.run_forever()  # Until every delayed message has landed, and every job has ended.
            task.result()
        history.audit += _audit_in(journal)
        # Closing the loop unwinds what was killed, which is no part of the dialogue.
        kept = replace(
            history,
            ledger=[*history.ledger],
            begun=[*history.begun],
            faults=history.faults.copy(),
            transcript=[*history.transcript],
        )
        return Verdict(seed, kept, violations(history) + crashes)


def _audit_in(journal: Journal) -> Iterator[Record]:
    found = Audit(journal, _releases().stable.pack.name).search(SearchAuditRequest(page_size=1000))
    for each in found.records:
        job, level = (int(each.arguments.fields[name].number_value) for name in ("job", "level"))
        outcome = enum_name(Outcome, each.outcome)
        yield Record(Command(each.skill, job, level), each.caller, each.approver, outcome)


def _crash(context: dict[str, Any]) -> str:
    error = context.get("exception")
    return f"crashed: {''.join(traceback.format_exception(error)) if error else context['message']}"


@cache
def _releases() -> LoadedReleases:
    return LoadedReleases(load_pack(Path(__file__).with_name("pack")))


@contextlib.contextmanager
def _simulated(journal: Journal) -> Iterator[None]:
    """For speed, executors share the loaded handlers and the journal's connection pool."""
    releases = _releases()
    with (
        mock.patch("time.monotonic", monotonic),
        mock.patch.object(executor, "LoadedReleases", lambda *_: releases),
        mock.patch.object(executor, "open_journal", lambda *_: journal),
        mock.patch("secrets.randbelow", random.randrange),
        mock.patch.object(logging.getLogger("skillyard.executor"), "disabled", True),
        mock.patch.object(logging.getLogger("skillyard"), "disabled", True),
    ):
        yield


def _empty(store: Store) -> None:
    with store.writing() as db:
        tables = db.exec_driver_sql("SELECT name FROM sqlite_master WHERE type = 'table'")
        for table in tables.scalars().all():
            db.exec_driver_sql(f"DELETE FROM {table}")
