"""`skillyard screen`"""

from dataclasses import asdict
from pathlib import Path

from skillyard_server.cli.output import show, show_json
from skillyard_server.cli.source import Source
from skillyard_server.cli.terminal import status
from skillyard_server.labels import read_labels


async def screen(source: Source, file: Path | None, *, as_json: bool) -> int:
    """The status is 1 below the bar."""
    pack, settings = source.pack, source.settings
    labels = read_labels(file, pack.entries, settings.max_text_length) if file else []
    from skillyard_server.evaluation.duels import screening_text  # Slow to import.
    from skillyard_server.evaluation.screen import screen_pack

    result = await screen_pack(pack, labels, settings, status.progress)
    if as_json:
        show_json(asdict(result))
    else:
        show(screening_text(result))
    return int(not result.passed)
