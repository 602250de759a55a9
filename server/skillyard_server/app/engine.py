"""Brings an engine up in this process, and takes it down again."""

import asyncio
import contextlib
import gc
import importlib
import logging
import tempfile
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from skillyard_server.app.executor_process import executor_process, initial_releases
from skillyard_server.app.model_recovery import repeating
from skillyard_server.labels import Label
from skillyard_server.models.hub import ModelError
from skillyard_server.models.interface import Models
from skillyard_server.models.names import FOUR_BITS
from skillyard_server.observability.progress import Progress, silent
from skillyard_server.release.calibration import Calibration
from skillyard_server.release.fitted import Fitted
from skillyard_server.settings import Settings
from skillyard_skills.pack import Pack

if TYPE_CHECKING:
    from skillyard_server.routing.engine import Engine

log = logging.getLogger("skillyard")


class ModelLoader:
    """Keeps the models for the next engine, unless that wants others: one GPU may not hold both."""

    def __init__(self) -> None:
        self._models: Models | None = None
        self._chosen_by: dict[str, object] = {}

    async def load(self, settings: Settings, progress: Progress) -> Models:
        if self._models and self._chosen_by == settings.models:
            return self._models
        if settings.model_url and not settings.model:
            raise ModelError("--model-url needs --model, the model's name on that server")
        if settings.model_url and settings.rerank == "listwise":
            raise ModelError("a model at a URL reranks pointwise or in a cascade, and not listwise")
        progress("Loading models", 0, 1)
        # These are slow to import. Until here, errors are quick; from here, health answers.
        for module in ("models.local", "routing.engine"):
            await asyncio.to_thread(importlib.import_module, f"skillyard_server.{module}")
        from skillyard_server.models.local import LocalModels

        if self._models:
            held_the_gpu = self._models.on_gpu and not settings.ray
            await self.aclose()
            await asyncio.to_thread(gc.collect)
            if held_the_gpu:
                from skillyard_server.models.cuda import give_back_memory

                give_back_memory()
        chosen_by, name = settings.models, settings.model or ""
        if name.endswith(FOUR_BITS) and not settings.model_url:
            from skillyard_server.app.quantizing import in_four_bits

            made = await in_four_bits(name.removesuffix(FOUR_BITS), settings, progress)
            settings = settings.model_copy(update={"model": str(made)})
        if settings.ray:
            from skillyard_server.models.cluster.remote import deploy

            self._models = await deploy(settings)
        else:
            self._models = await asyncio.to_thread(LocalModels.load, settings)
        if settings.model_url:
            from skillyard_server.models.url.models import UrlModels

            self._models = UrlModels(self._models, settings)
            await self._models.probe()
        self._chosen_by = chosen_by
        progress("Loading models", 1, 1)
        return self._models

    async def aclose(self) -> None:
        models, self._models = self._models, None
        if models:
            await models.close()


@contextlib.asynccontextmanager
async def start_engine(
    pack: Pack,
    settings: Settings,
    *,
    executing: bool = False,
    labels: Sequence[Label] = (),
    learn: bool = False,
    stored: Calibration | None = None,
    fitted: Fitted | None = None,
    progress: Progress = silent,
    loader: ModelLoader | None = None,
) -> AsyncIterator["Engine"]:
    """`labels` stand in for a `stored` calibration. The registry holds `fitted` beside it."""
    await asyncio.to_thread(dict, pack.tables)  # A bad file is refused before the models load.
    async with contextlib.AsyncExitStack() as stack:
        starting = executor_process(settings, initial_releases(pack), pack.tables, waits=False)
        executor = await stack.enter_async_context(starting) if executing else None
        loader = loader or await stack.enter_async_context(contextlib.aclosing(ModelLoader()))
        models = await loader.load(settings, progress)
        from skillyard_server.arguments.completion.completer import Completer
        from skillyard_server.release.builder import builder_for
        from skillyard_server.routing.engine import Engine

        builder = builder_for(pack, models, settings, stored, progress)
        release = await (
            builder.build(labels, learn=learn, fitted=fitted)
            if labels
            else builder.restore(stored, fitted)
        )
        completer = None
        if models.generator and settings.fill_arguments != "none":
            completer = Completer(models.generator, optional=settings.fill_arguments == "all")
            progress("Examining the model", 0, 1)
            await completer.check_model()
            progress("Examining the model", 1, 1)
            if completer.unchecked:
                await stack.enter_async_context(repeating(completer.check_model))
        weights = ", ".join(
            f"{name} {weight:.2f}" for name, weight in release.fitted.weights.items()
        )
        log.info("%d skills; %s; signal weights: %s", len(pack.entries), models.name, weights)
        if release.fitted.without_model:
            log.warning(
                "The release was fitted without the language model, and ranks without it. "
                "`skillyard up` fits another as soon as the model answers."
            )
        if executor:
            await executor.ready()
        yield Engine(release, models, settings, executor, completer)


@contextlib.asynccontextmanager
async def with_scratch_executor(engine: "Engine") -> AsyncIterator[tuple["Engine", Path]]:
    """With an executor on an empty data folder, never the user's own; and the pack's part of it."""
    pack = engine.release.pack
    with tempfile.TemporaryDirectory(prefix="skillyard-") as scratch:
        apart = engine.settings.model_copy(update={"data_dir": Path(scratch), "database": None})
        async with executor_process(apart, initial_releases(pack), pack.tables) as executor:
            yield engine.with_executor(executor), Path(scratch, "packs", pack.name)
