"""Routing accuracy beside semantic-router's, what each signal adds, and flat against grouped."""

import argparse
import contextlib
import json
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import uvloop

from loadtest.baselines.semantic_router import installed_version
from loadtest.routing import tables
from loadtest.routing.comparison import compare
from loadtest.routing.memoised import memoised_models
from loadtest.routing.ours import Ours
from loadtest.routing.sets import FILES, LabelledSet, read_sets
from skillyard_server.cli.terminal import status
from skillyard_server.labels import RowsError
from skillyard_server.models.names import CPU_ENCODER
from skillyard_server.settings import Settings
from skillyard_skills.pack import PackError


async def report(sets: Sequence[LabelledSet], as_json: bool) -> None:
    settings = Settings(profile="cpu", encoder=CPU_ENCODER, model=None)
    version, comparisons = installed_version(), []
    async with contextlib.AsyncExitStack() as stack:
        models = memoised_models(settings)
        stack.push_async_callback(models.close)
        plain = memoised_models(settings.model_copy(update={"int8": False}))
        stack.push_async_callback(plain.close)
        if not as_json:
            print(tables.accuracy_heading(CPU_ENCODER, version), flush=True)
        for data in sets:
            status.say(f"{data.name}: {len(data.pack.entries)} skills, {len(data.test)} test rows")
            start = time.monotonic()
            comparisons.append(await compare(data, Ours(models, settings, status.progress), plain))
            status.say(f"{data.name}: done in {time.monotonic() - start:.0f} s")
            if not as_json:
                print(tables.accuracy_row(comparisons[-1]), flush=True)
    if as_json:
        measured = [asdict(each) for each in comparisons]
        print(json.dumps({"encoder": CPU_ENCODER, "semantic_router": version, "sets": measured}))
        return
    layouts = [tables.layout_table(each) for each in comparisons if each.layouts]
    print("\n" + "\n\n".join([tables.signal_table(comparisons), *layouts]))


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench routing", description=__doc__)
    parser.add_argument("data", type=Path, help=f"holds folders with {', '.join(FILES)}")
    parser.add_argument("--sets", nargs="+", default=[], metavar="NAME", help="only these folders")
    parser.add_argument("--json", action="store_true", help="with every setting of the baseline")
    options = parser.parse_args()
    try:
        sets = read_sets(options.data, options.sets)
    except (PackError, RowsError) as error:
        parser.error(str(error))
    uvloop.run(report(sets, options.json))


if __name__ == "__main__":
    main()
