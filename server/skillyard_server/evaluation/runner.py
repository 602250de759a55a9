"""Routes test cases, and executes nothing. `eval`, `regress`, the gate and the doctor share it."""

from collections.abc import MutableMapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from skillyard import AsyncClient, InvalidRequestError
from skillyard_protos.v1.router_pb2 import Command, HandleResponse
from skillyard_server.evaluation.cases import Case
from skillyard_server.evaluation.outcome import Outcome
from skillyard_server.evaluation.retries import ROW_TIMEOUT, retry_when_overloaded
from skillyard_server.observability.progress import Progress, silent, with_progress

if TYPE_CHECKING:
    from skillyard_server.release.release import Release
    from skillyard_server.routing.engine import Engine

_BESIDE_CALLERS = 8  # Cases at once. Few, since callers wait in the same queues.
# Both sides of a comparison must mean the same by "yesterday".
_NOW = datetime.now(UTC).astimezone()

# Serialised responses, by a release with its tables, the sentence and when it was said.
Cache = MutableMapping[tuple[str, str, datetime | None], bytes]


@dataclass(frozen=True)
class Target:
    """A server or a release, to run cases on."""

    client: AsyncClient
    release: str = ""
    now: datetime | None = None
    """For a case that does not say when it was said. None is the router's present."""

    async def route(self, case: Case, cache: Cache) -> Sequence[Command]:
        if not (answer := cache.get(key := (self.release, case.text, case.now))):
            route = retry_when_overloaded(self.client.route)
            try:
                result = await route(case.text, now=case.now or self.now)
            except InvalidRequestError:
                return []
            commands = result.response.commands
            answer = cache[key] = HandleResponse(commands=commands).SerializeToString()
        return HandleResponse.FromString(answer).commands


async def run_cases(
    targets: Sequence[Target],
    cases: Sequence[Case],
    progress: Progress,
    at_once: int,
    cache: Cache | None = None,
) -> list[list[Outcome]]:
    """For each target, the outcome of each case. What is in `cache` is not routed again."""
    known = {} if cache is None else cache
    catalogs = [(each, {s.id: s for s in await each.client.skills()}) for each in targets]

    async def run(case: Case) -> list[Outcome]:
        """On one target after the other, so that releases encode the sentence once."""
        return [Outcome(case, await each.route(case, known), skills) for each, skills in catalogs]

    rows = await with_progress("Trying sentences", run, cases, at_once, progress)
    return [[row[at] for row in rows] for at in range(len(targets))]


async def run_on_releases(
    engine: "Engine",
    releases: Sequence["Release"],
    cases: Sequence[Case],
    progress: Progress = silent,
    cache: Cache | None = None,
) -> list[list[Outcome]]:
    """`run_cases`, with the models of an engine that may be serving."""
    targets = [
        Target(AsyncClient(engine.for_evaluation(each), timeout=ROW_TIMEOUT), _key(each), _NOW)
        for each in releases
    ]
    return await run_cases(targets, cases, progress, _BESIDE_CALLERS, cache)


def _key(release: "Release") -> str:
    """An answer from before a table changed would count against a draft."""
    return " ".join([release.id, *(table.digest for table in release.pack.tables.values())])
