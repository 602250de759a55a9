"""`owner.token`, the secret of the user whose data folder it is."""

import fcntl
import logging
import os
import re
import stat
import tempfile
from pathlib import Path

from skillyard_skills.access.tokens import new_token

log = logging.getLogger("skillyard")

OWNER_FILE = "owner.token"


def stored_owner_token(data_dir: Path) -> str:
    """Writes a new one, unless the file is whole and has been this user's alone. Raises OSError."""
    data_dir.mkdir(0o700, parents=True, exist_ok=True)
    path, folder = data_dir / OWNER_FILE, os.open(data_dir, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)  # Two servers that start together must agree.
        if os.path.lexists(path):
            if token := _private_token(path):
                return token
            log.warning("%s was damaged or open to other users, so it holds a new token.", path)
        descriptor, draft = tempfile.mkstemp(dir=data_dir, prefix=f".{OWNER_FILE}")
        try:
            with os.fdopen(descriptor, "w") as file:
                print(token := new_token(), file=file)
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
        return token
    finally:
        os.close(folder)


def _private_token(path: Path) -> str:
    about = path.lstat()
    if not stat.S_ISREG(about.st_mode) or about.st_uid != os.geteuid() or about.st_mode & 0o077:
        return ""
    token = path.read_text("ascii", "replace").strip()
    return token if re.fullmatch(r"sky_[\w-]{43}", token, re.ASCII) else ""
