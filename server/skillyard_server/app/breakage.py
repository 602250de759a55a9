"""Tells which stored releases a change to the contracts or bindings has broken."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator

from skillyard_server.registry.fitness import Fitness
from skillyard_server.registry.store import Registry
from skillyard_server.settings import Settings
from skillyard_server.storage.cache import as_json, from_json, key_of, user_cache
from skillyard_server.storage.site import Site, is_stored
from skillyard_skills.pack import Pack

log = logging.getLogger("skillyard")


def broken_releases(settings: Settings, pack: Pack) -> list[str]:
    """Lines that name them, with the causes. It needs no server and no model.

    Raises StorageError if there is a registry, and it cannot be read.
    """
    if not is_stored(settings, pack.name):
        return []
    with contextlib.closing(Site(settings, pack.name)) as site:
        return Fitness(Registry(site.registry_db), pack).broken_releases()


@contextlib.asynccontextmanager
async def warning_of_broken_releases(site: Site, folder: Pack) -> AsyncIterator[None]:
    """Around a start. Once one has succeeded on this code, later ones check nothing."""
    registry, cache = Registry(site.registry_db), user_cache()
    fitness, key = Fitness(registry, folder), key_of("last started on", registry.state().id)
    changed = not (last := cache.get(key)) or from_json(last) != fitness.code_digest
    for line in await asyncio.to_thread(fitness.broken_releases) if changed else ():
        log.warning("%s", line)
    yield
    if changed:
        cache.put(key, as_json(fitness.code_digest))
