"""`skillyard lint`"""

from dataclasses import asdict, replace

from skillyard_server.app.source import Source
from skillyard_server.cli.command import MODELS, PACK, command
from skillyard_server.cli.flags import AsJson
from skillyard_server.cli.output import show, show_json
from skillyard_server.cli.terminal import status
from skillyard_server.evaluation.lint.findings import findings_text


@command(*PACK, *MODELS)
async def lint(source: Source, as_json: AsJson = False) -> int:
    """Check the cards, and say what to change. Exits with 1 on an error, not on advice."""
    source = replace(source, remembers=False)
    async with source.engine(executing=False) as engine:
        from skillyard_server.evaluation.lint.linter import lint_pack  # Slow to import.

        findings = await lint_pack(source.pack, engine, source.settings, status.progress)
    if as_json:
        show_json({"skills": len(source.pack.entries), "findings": [*map(asdict, findings)]})
    else:
        show(findings_text(findings, len(source.pack.entries)))
    return int(any(each.severity == "error" for each in findings))
