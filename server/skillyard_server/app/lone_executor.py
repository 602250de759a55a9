"""An executor with no models and no port, for one command while no server runs."""

import contextlib
from collections.abc import AsyncIterator

from skillyard_server.app.executor_process import (
    ExecutorProcess,
    executor_process,
    initial_releases,
)
from skillyard_server.registry.entity_files import serve_stored
from skillyard_server.registry.entity_store import EntityStore
from skillyard_server.registry.folder import merge_folder
from skillyard_server.registry.store import Registry
from skillyard_server.registry.tokens import Tokens
from skillyard_server.settings import Settings
from skillyard_server.storage.site import Site
from skillyard_skills.access.tokens import Keyring
from skillyard_skills.pack import Pack


@contextlib.asynccontextmanager
async def lone_executor(
    site: Site, folder: Pack, settings: Settings
) -> AsyncIterator[tuple[ExecutorProcess, Pack]]:
    """It runs what was published, and knows the tokens that a server would."""
    registry = Registry(site.registry_db)
    serve_stored(EntityStore(registry), folder)
    pack = merge_folder(registry, folder).published() or folder
    async with executor_process(settings, initial_releases(pack), pack.tables) as executor:
        await executor.set_keyring(Keyring(Tokens(registry).principals()))
        yield executor, pack
