"""All that is stored about one pack. None of it needs a model."""

from functools import cached_property
from pathlib import Path

from skillyard_server.feedback.store import FeedbackStore
from skillyard_server.registry.servers import Servers
from skillyard_server.registry.store import Registry
from skillyard_server.registry.tokens import Tokens
from skillyard_server.settings import Settings
from skillyard_server.storage.database import Database
from skillyard_server.traces.store import TraceStore


def sites_in(data_dir: Path) -> Path:
    return data_dir / "sites"


def registry_path(data_dir: Path, pack: str) -> Path:
    return sites_in(data_dir) / pack / "registry.db"


def is_stored(settings: Settings, pack: str) -> bool:
    return bool(settings.database) or registry_path(settings.data_dir, pack).is_file()


class Site:
    def __init__(self, settings: Settings, pack: str) -> None:
        path, self._url = registry_path(settings.data_dir, pack), settings.database_url
        self.folder = path.parent
        self.registry = Registry(Database(path, "registry", self._url))
        self.tokens, self.servers = Tokens(self.registry), Servers(self.registry)
        self.feedback = FeedbackStore(self.registry)

    @cached_property
    def traces(self) -> TraceStore:
        """Opened when first wanted, since routing goes on without it."""
        return TraceStore(Database(self.folder / "traces.db", "traces", self._url))

    def close(self) -> None:
        self.registry.database.close()
        if "traces" in vars(self):
            self.traces.database.close()
