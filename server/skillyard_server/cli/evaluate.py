"""`skillyard eval`"""

import sys
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from skillyard import AsyncClient, InvalidRequestError
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.app.engine import with_scratch_executor
from skillyard_server.app.source import Source
from skillyard_server.cli.command import MODELS, PACK, ROWS, command
from skillyard_server.cli.flags import AsJson, Roles
from skillyard_server.cli.output import show, show_json
from skillyard_server.cli.terminal import status
from skillyard_server.evaluation.cases import Case, card_tests, stated_examples
from skillyard_server.evaluation.eval.dialogues import play
from skillyard_server.evaluation.eval.rendering import as_html, as_text
from skillyard_server.evaluation.eval.report import Report, report_of
from skillyard_server.evaluation.eval.scripts import script_of
from skillyard_server.evaluation.retries import ROW_TIMEOUT
from skillyard_server.evaluation.runner import Target, run_cases
from skillyard_server.labels import read_labels


@command("target", *PACK, *MODELS, *ROWS)
async def evaluate(
    source: Source,
    file: Annotated[Path | None, Argument(help="Labelled rows. Default: the cards' tests.")] = None,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Also write a page with plots.")
    ] = None,
    role: Roles = None,
    as_json: AsJson = False,
) -> int:
    """Measure routing and whole calls. Executes only a simulated pack's dialogues."""
    source, roles = source.by_flags_alone_with_skills(), role or []
    if html:
        _check_page(html)
    # Without a server the rows are read first, so that a slip costs no start-up.
    cases = [] if source.target and file else _local_cases(source, file)
    if file or not (script := script_of(source.pack)):
        connected = source.client(executing=False, skill=None, timeout=ROW_TIMEOUT, roles=roles)
        async with connected as client:
            report = await _report(source, client, file, cases)
    else:
        async with source.engine(executing=False) as engine:
            client = AsyncClient(engine, timeout=ROW_TIMEOUT, roles=roles)
            report = await _report(source, client, file, cases)
            async with with_scratch_executor(engine, source.settings) as (playing, state):
                played = await play(script, playing, state, roles, status.progress)
            report = replace(report, dialogues=played)
    if as_json:
        show_json(asdict(report))
    else:
        show(as_text(report))
    if html:
        _save(html, as_html(report, file.name if file else source.pack.name))
    return 0


async def _report(
    source: Source, client: AsyncClient, file: Path | None, cases: list[Case]
) -> Report:
    skills = await client.skills()
    if file and not cases:
        cases = _cases(file, skills, sys.maxsize)
    seen = [text for skill in skills for text in skill.card.examples]
    seen += [label.text for label in source.labels]
    (outcomes,) = await run_cases([Target(client)], cases, status.progress)
    return report_of(outcomes, seen)


def _local_cases(source: Source, file: Path | None) -> list[Case]:
    if file:
        return _cases(file, source.pack.skills, source.settings.max_text_length)
    if source.target:
        raise InvalidRequestError(
            "a server does not share its test sentences; give a labelled FILE"
        )
    if cases := [*card_tests(source.pack), *stated_examples(source.pack)]:
        return cases
    raise InvalidRequestError(f"{source.pack.path} has no test sentences; give a labelled FILE")


def _cases(file: Path, skills: Iterable[Skill], limit: int) -> list[Case]:
    return list(map(Case.of, read_labels(file, skills, limit)))


def _check_page(page: Path) -> None:
    # `--html rows.csv`, typed as if the flag took no value, must not overwrite the rows.
    if page.suffix.lower() not in (".html", ".htm"):
        raise InvalidRequestError(f"--html names the page to write; {page} does not end in .html")
    if not page.parent.is_dir():
        raise InvalidRequestError(f"--html: there is no folder {page.parent}")


def _save(page: Path, content: str) -> None:
    try:
        page.write_text(content, "utf-8", errors="backslashreplace")
    except OSError as error:
        raise InvalidRequestError(f"{page}: {error.strerror}") from error
    status.say(f"Wrote {page}")
