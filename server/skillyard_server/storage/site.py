"""The folder and the databases in which all about one pack is stored."""

import threading
from functools import cached_property
from pathlib import Path

from skillyard_server.settings import Settings
from skillyard_server.storage.database import DamagedFileError, Database, StorageError
from skillyard_server.storage.token_copy import TOKEN_COPY, copy_tokens
from skillyard_skills.storage.private_files import close_data_folder, private_folder

_REGISTRY, _TRACES, _SESSIONS = "registry.db", "traces.db", "sessions.db"


def registry_path(data_dir: Path, pack: str) -> Path:
    return sites_in(data_dir) / pack / _REGISTRY


def sites_in(data_dir: Path) -> Path:
    return data_dir / "sites"


def stored_sites(data_dir: Path) -> list[str]:
    return sorted(each.name for each in sites_in(data_dir).glob("*") if _was_begun(each))


def is_stored(settings: Settings, pack: str) -> bool:
    return bool(settings.database) or _was_begun(sites_in(settings.data_dir) / pack)


class Site:
    def __init__(self, settings: Settings, pack: str) -> None:
        path, self._url = registry_path(settings.data_dir, pack), settings.database_url
        self.folder, self.journal = path.parent, settings.journal
        self._sessions_db: Database | None = None
        self._opening = threading.Lock()
        try:
            if self._url:
                close_data_folder(settings.data_dir)
            else:
                private_folder(self.folder, settings.data_dir)
                if _was_begun(self.folder) and not path.exists():
                    raise DamagedFileError(f"{path} is missing")
            self.registry_db = Database(path, "registry", self._url)
        except DamagedFileError as error:
            raise DamagedFileError(
                f"{error}. Run `skillyard restore BACKUP` with the same --data-dir and --skills. "
                f"With no backup, move {self.folder} away to begin again from the pack's folder, "
                "without its tokens, published edits and feedback"
            ) from error
        except OSError as error:
            raise StorageError(f"{error.filename}: {error.strerror}") from error
        self.copy_tokens()

    @cached_property
    def traces_db(self) -> Database:
        """Opened when first wanted, since routing goes on without it."""
        return Database(self.folder / _TRACES, "traces", self._url)

    @property
    def sessions_db(self) -> Database:
        """Opened when first wanted too, which many turns may do at once."""
        with self._opening:
            if not self._sessions_db:
                self._sessions_db = Database(self.folder / _SESSIONS, "sessions", self._url)
            return self._sessions_db

    def copy_tokens(self) -> None:
        """After each change to them. A shared database changes on other machines too."""
        if not self._url:
            copy_tokens(self.registry_db, self.folder)

    def close(self) -> None:
        self.registry_db.close()
        if "traces_db" in vars(self):
            self.traces_db.close()
        if self._sessions_db:
            self._sessions_db.close()


def _was_begun(folder: Path) -> bool:
    """The other two are written only once there is a registry."""
    return any((folder / name).exists() for name in (_REGISTRY, _TRACES, TOKEN_COPY))
