"""`skillyard` for `scripts/run`. It installs PyTorch when a command first needs that."""

import importlib
import subprocess
import sys
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

from skillyard_server.cli.entry import main

_INSTALL = 'set -euo pipefail; source "$1"; ensure_project torch'


class _Installer:
    """Python asks it last, so only about a module that is missing."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in ("torch", "transformers"):
            return None
        script = Path(__file__).with_name("env.sh")
        subprocess.run(["bash", "-c", _INSTALL, "bash", script], check=False)
        importlib.invalidate_caches()
        return PathFinder.find_spec(name)


if __name__ == "__main__":
    sys.meta_path.append(_Installer())
    main()
