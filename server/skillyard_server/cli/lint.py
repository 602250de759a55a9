"""`skillyard lint`"""

from dataclasses import asdict

from skillyard_server.cli.output import show, show_json
from skillyard_server.cli.source import Source
from skillyard_server.cli.terminal import status


async def lint(source: Source, *, as_json: bool) -> int:
    """The status is 1 for an error, and 0 for advice."""
    async with source.engine(executing=False) as engine:
        from skillyard_server.evaluation.findings import findings_text
        from skillyard_server.evaluation.lint import lint_pack  # Slow to import.

        findings = await lint_pack(source.pack, engine, source.settings, status.progress)
    if as_json:
        show_json({"skills": len(source.pack.entries), "findings": [*map(asdict, findings)]})
    else:
        show(findings_text(findings, len(source.pack.entries)))
    return int(any(each.severity == "error" for each in findings))
