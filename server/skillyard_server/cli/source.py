"""Where a command's answers come from: a running server, or an engine started for the purpose."""

import contextlib
import difflib
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from skillyard import AsyncClient, InvalidRequestError, NotFoundError
from skillyard_server.calibration.stored import Calibration
from skillyard_server.cli.terminal import status
from skillyard_server.labels import Label, read_labels
from skillyard_server.settings import Settings
from skillyard_server.startup import started
from skillyard_skills.pack import Pack, load_pack

if TYPE_CHECKING:
    from skillyard_server.engine import Engine


@dataclass(frozen=True)
class Source:
    flags: Mapping[str, Any]
    """Settings by name; None where the flag was not given."""
    target: str | None = None
    calibrate: Path | None = None
    learn: Path | None = None
    remembers: bool = True
    """Whether a stored calibration applies, when no labelled rows are given."""

    @cached_property
    def settings(self) -> Settings:
        try:
            return Settings(**{name: v for name, v in self.flags.items() if v is not None})
        except ValidationError as error:
            fault = error.errors()[0]
            raise InvalidRequestError(
                " ".join(["setting", *map(str, fault["loc"])]) + f": {fault['msg']}"
            ) from None

    @cached_property
    def pack(self) -> Pack:
        return load_pack(self.settings.skills)

    @cached_property
    def labels(self) -> list[Label]:
        path = self.calibrate or self.learn
        return read_labels(path, self.pack.entries, self.settings.max_text_length) if path else []

    @property
    def stored_at(self) -> Path:
        return self.settings.data_dir / "calibrations" / f"{self.pack.name}.json"

    def engine(self, *, executing: bool) -> contextlib.AbstractAsyncContextManager["Engine"]:
        if self.calibrate and self.learn:
            raise InvalidRequestError("give --calibrate or --learn; --learn calibrates too")
        return started(
            self.pack,
            self.settings,
            executing=executing,
            labels=self.labels,
            learn=bool(self.learn),
            stored=Calibration.load(self.stored_at) if self.remembers and not self.labels else None,
            progress=status.progress,
        )

    @contextlib.asynccontextmanager
    async def client(
        self, *, executing: bool, skill: str | None, timeout: float, roles: Sequence[str] = ()
    ) -> AsyncIterator[AsyncClient]:
        """`skill` is checked first, so that a slip costs no start-up and fails no row."""
        if self.target is None:
            _check_skill(skill, self.pack.entries)
            bound = any(each.bound for each in self.pack.skills)
            async with self.engine(executing=executing and bound) as engine:
                yield AsyncClient(engine, timeout=timeout, roles=roles)
            return
        local = {**self.flags, "calibrate": self.calibrate, "learn": self.learn, "data_dir": None}
        if given := [name for name, value in local.items() if value is not None]:
            raise InvalidRequestError(f"--{given[0]} has no effect with --target; give it to `up`")
        async with AsyncClient(self.target, timeout=timeout, roles=roles) as client:
            _check_skill(skill, [each.id for each in await client.skills()])
            yield client


def _check_skill(skill: str | None, known: Collection[str]) -> None:
    if skill is not None and skill not in known:
        near = difflib.get_close_matches(skill, known, 1)
        raise NotFoundError(f"there is no skill {skill!r}" + "".join(f"; try {n}" for n in near))
