"""Restores a backup into a data folder from which no server runs."""

import contextlib
from pathlib import Path

from skillyard import InvalidRequestError
from skillyard_server.app.context import local_user
from skillyard_server.registry import backup as backups
from skillyard_server.registry.restrictions import keep_restrictions
from skillyard_server.registry.servers import Servers
from skillyard_server.registry.store import Registry, Snapshot
from skillyard_server.settings import Settings
from skillyard_server.storage.database import StorageError
from skillyard_server.storage.site import Site, is_stored, registry_path
from skillyard_skills.pack import PackError, load_pack


def restore_site(settings: Settings, name: str, backup: Path, *, keep_tokens: bool) -> str:
    """Returns what to tell the user."""
    served = None
    if is_stored(settings, name):
        with contextlib.suppress(StorageError), contextlib.closing(Site(settings, name)) as site:
            registry = Registry(site.registry_db)
            for server in Servers(registry).others():
                raise InvalidRequestError(f"stop the server at {server.address} first")
            if stable := registry.state().stable:
                served = registry.snapshot(stable)
    path = registry_path(settings.data_dir, name)
    kept = backups.restore(backup, path, settings, local_user(), keep_tokens=keep_tokens)
    replaced = f" What it replaces is kept in {kept}." if kept else ""
    return (
        f"Restored {name}.{replaced}{_still_restricted(settings, name, served) if served else ''}"
    )


def _still_restricted(settings: Settings, name: str, served: Snapshot) -> str:
    with contextlib.closing(Site(settings, name)) as site:
        registry = Registry(site.registry_db)
        if not (state := registry.state()).stable:
            return ""
        given = "skills" in settings.model_fields_set
        try:
            folder = load_pack(settings.skills if given else Path(state.path))
            kept = keep_restrictions(registry, folder, served, local_user())
        except PackError as error:
            return f" Check `skills list` for skills that should be off or restricted: {error}"
    return f" These stay disabled or restricted: {', '.join(kept)}." if kept else ""
