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
from loadtest.simulation.history import History
from loadtest.simulation.judge import violations
from loadtest.simulation.loop import VirtualLoop, monotonic
from loadtest.simulation.network import Network
from loadtest.simulation.plant import PLANT, Plant
from loadtest.simulation.server import Server
from skillyard_skills.executor import executor
from skillyard_skills.executor.releases import LoadedReleases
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
    stores: dict[Path, Store] = {}
    with tempfile.TemporaryDirectory(dir=_MEMORY if _MEMORY.is_dir() else None) as folder:
        try:
            for seed in seeds:
                with _simulated(stores):
                    verdict = contextvars.Context().run(_dialogue, seed, Path(folder))
                for store in stores.values():
                    _empty(store)
                yield verdict
        finally:
            for store in stores.values():
                store.close()


def _dialogue(seed: int, folder: Path) -> Verdict:
    chance = random.Random(seed)
    random.seed(seed)  # For the jitter between a skill's attempts.
    rate = chance.choice(_FAULT_RATES)
    history = History(calm=not rate)
    network, plant = Network(history, chance, rate), Plant(history, chance, rate)
    PLANT.set(plant)
    crashes: list[str] = []
    with contextlib.closing(VirtualLoop(chance, plant.lag)) as loop:
        loop.set_exception_handler(lambda _, context: crashes.append(_crash(context)))
        servers = [Server(name, _releases().stable.pack, folder, network) for name in "AB"]
        talk = loop.create_task(Chat(servers, network).talk())
        loop.run_forever()  # Until every delayed message has landed.
        talk.result()
        # Closing the loop unwinds what was killed, which is no part of the dialogue.
        kept = replace(
            history,
            ledger=[*history.ledger],
            faults=history.faults.copy(),
            transcript=[*history.transcript],
        )
        return Verdict(seed, kept, violations(history) + crashes)


def _crash(context: dict[str, Any]) -> str:
    error = context.get("exception")
    return f"crashed: {''.join(traceback.format_exception(error)) if error else context['message']}"


@cache
def _releases() -> LoadedReleases:
    return LoadedReleases(load_pack(Path(__file__).with_name("pack")))


@contextlib.contextmanager
def _simulated(stores: dict[Path, Store]) -> Iterator[None]:
    """For speed, executors share the loaded handlers and the journal's connection pool."""
    releases, opened = _releases(), Store.__init__

    def open_once(store: Store, path: Path, *args: Any, **options: Any) -> None:
        if path not in stores:
            opened(store, path, *args, **options)
        vars(store).update(vars(stores.setdefault(path, store)))

    with (
        mock.patch("time.monotonic", monotonic),
        mock.patch.object(executor, "LoadedReleases", lambda *_: releases),
        mock.patch.object(Store, "__init__", open_once),
        mock.patch.object(logging.getLogger("skillyard.executor"), "disabled", True),
        mock.patch.object(logging.getLogger("skillyard"), "disabled", True),
    ):
        yield


def _empty(store: Store) -> None:
    with store.writing() as db:
        tables = db.exec_driver_sql("SELECT name FROM sqlite_master WHERE type = 'table'")
        for table in tables.scalars().all():
            db.exec_driver_sql(f"DELETE FROM {table}")
