"""`skillyard screen`"""

from dataclasses import asdict, replace
from functools import partial

from skillyard_server.app.context import Context
from skillyard_server.app.engine import start_engine
from skillyard_server.cli.command import MODELS, PACK, command
from skillyard_server.cli.flags import AsJson, MoreRows
from skillyard_server.cli.output import show, show_json
from skillyard_server.cli.terminal import status
from skillyard_server.labels import read_labels


@command(*PACK, *MODELS)
async def screen(context: Context, file: MoreRows = None, as_json: AsJson = False) -> int:
    """Test whether the model tells the 50 most confusable pairs apart. Exits with 1 if not."""
    context = replace(context, flags={**context.flags, "rerank": "pointwise"})
    pack, settings = context.folder, context.settings
    labels = read_labels(file, pack.skills, settings.max_text_length) if file else []
    from skillyard_server.evaluation.screen.scores import screening_text  # Slow to import.
    from skillyard_server.evaluation.screen.screening import screen_pack

    start = partial(start_engine, settings=settings, progress=status.progress)
    result = await screen_pack(pack, labels, start, status.progress)
    if as_json:
        show_json(asdict(result))
    else:
        show(screening_text(result))
    return int(not result.passed)
