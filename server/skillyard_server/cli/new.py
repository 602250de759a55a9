"""`skillyard new`"""

import shlex
from pathlib import Path

from skillyard_server.cli.output import show
from skillyard_skills.pack.scaffold import scaffold


async def new(folder: Path) -> int:
    scaffold(folder)
    show(f"Wrote a pack of two skills to {folder}. Try it:")
    show(f"  skillyard ask 把1号烘箱调到120度 --skills {shlex.quote(str(folder))}")
    return 0
