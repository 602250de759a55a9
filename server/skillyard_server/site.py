"""All that is stored about one pack. None of it needs a model."""

from functools import cached_property
from pathlib import Path

from skillyard_server.feedback.store import FeedbackStore
from skillyard_server.registry.servers import Servers
from skillyard_server.registry.store import Registry
from skillyard_server.registry.tokens import Tokens
from skillyard_server.storage.database import Database
from skillyard_server.traces.store import TraceStore


def sites_in(data_dir: Path) -> Path:
    return data_dir / "sites"


def registry_path(data_dir: Path, pack: str) -> Path:
    return sites_in(data_dir) / pack / "registry.db"


class Site:
    def __init__(self, data_dir: Path, pack: str) -> None:
        path = registry_path(data_dir, pack)
        self.folder = path.parent
        self.registry = Registry(Database(path, "registry"))
        self.tokens, self.servers = Tokens(self.registry), Servers(self.registry)
        self.feedback = FeedbackStore(self.registry)

    @cached_property
    def traces(self) -> TraceStore:
        """Opened when first wanted, since routing goes on without it."""
        return TraceStore(Database(self.folder / "traces.db", "traces"))

    def close(self) -> None:
        self.registry.database.close()
        if "traces" in vars(self):
            self.traces.database.close()
