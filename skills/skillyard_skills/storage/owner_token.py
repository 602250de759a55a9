"""`owner.token`, the secret of the user whose data folder it is."""

import logging
import os
import re
import stat
from pathlib import Path

from skillyard_skills.access.tokens import new_token
from skillyard_skills.storage.private_files import OWNER_FILE, atomic_write, locked

log = logging.getLogger("skillyard")


def stored_owner_token(data_dir: Path) -> str:
    """Writes a new one, unless the file is whole and has been this user's alone. Raises OSError."""
    data_dir.mkdir(0o700, parents=True, exist_ok=True)
    path = data_dir / OWNER_FILE
    with locked(data_dir):  # Two servers that start together must agree.
        if os.path.lexists(path):
            if token := _private_token(path):
                return token
            log.warning("%s was damaged or open to other users, so it holds a new token.", path)
        token = new_token()
        with atomic_write(path) as draft:
            draft.write_text(f"{token}\n")
        return token


def _private_token(path: Path) -> str:
    about = path.lstat()
    if not stat.S_ISREG(about.st_mode) or about.st_uid != os.geteuid() or about.st_mode & 0o077:
        return ""
    token = path.read_text("ascii", "replace").strip()
    return token if re.fullmatch(r"sky_[\w-]{43}", token, re.ASCII) else ""
