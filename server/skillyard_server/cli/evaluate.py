"""`skillyard eval`"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from skillyard import InvalidRequestError
from skillyard_server.app.context import Context
from skillyard_server.app.evaluation import evaluate_routing
from skillyard_server.cli.command import MODELS, PACK, ROWS, command
from skillyard_server.cli.flags import AsJson, Roles
from skillyard_server.cli.output import show, show_json
from skillyard_server.cli.terminal import status
from skillyard_server.evaluation.eval.rendering import as_html, as_text


@command("target", *PACK, *MODELS, *ROWS)
async def evaluate(
    context: Context,
    file: Annotated[Path | None, Argument(help="Labelled rows. Default: the cards' tests.")] = None,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Also write a page with plots.")
    ] = None,
    role: Roles = None,
    as_json: AsJson = False,
) -> None:
    """Measure routing and whole calls. Executes only a simulated pack's dialogues."""
    context = context.for_measuring()
    if html:
        _check_page(html)
    report = await evaluate_routing(context, file, role or [])
    if as_json:
        show_json(asdict(report))
    else:
        show(as_text(report))
    if html:
        _save(html, as_html(report, file.name if file else context.pack.name))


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
