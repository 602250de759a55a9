"""`publish`, `learn`, `export`, `rollback`, `releases`, `diff` and `history`"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, confirm

from skillyard import ConflictError, InvalidRequestError
from skillyard_protos.v1 import registry_pb2 as pb
from skillyard_server.cli.flags import Limit, Note
from skillyard_server.cli.operate.checkout import Checkout
from skillyard_server.cli.operate.operator import Operator, operation
from skillyard_server.cli.output import table, when
from skillyard_server.cli.terminal import status
from skillyard_server.evaluation.lint.findings import findings_text
from skillyard_server.evaluation.regress.rendering import comparison_text
from skillyard_server.registry.fitness import unfit_lines

Override = Annotated[str, Option(metavar="REASON", help="Publish in spite of a regression.")]
Canary = Annotated[
    int | None, Option(metavar="PERCENT", min=1, max=99, help="Serve it to that share of callers.")
]
DryRun = Annotated[bool, Option("--dry-run", help="Run every check, and change nothing.")]
Number = Annotated[int, Argument(min=0, max=2**31 - 1, show_default=False)]


@operation
async def publish(
    operator: Operator,
    draft: Annotated[Path | None, Argument(help="A pack folder or a tools file.")] = None,
    note: Note = "",
    override: Override = "",
    canary: Canary = None,
    dry_run: DryRun = False,
    reload: Annotated[
        bool, Option("--reload", help="Have the server read its own folder again, code included.")
    ] = False,
    force: Annotated[bool, Option("--force", help="Overwrite what others have published.")] = False,
) -> int:
    """Serve a draft's edits if they pass the regression gate. Exits with 1 if they do not."""
    if not (draft or reload):
        raise InvalidRequestError("name the draft's folder, or give --reload")
    request = pb.PublishRequest(terms=_terms(note, override, canary, dry_run), reload=reload)
    checkout = draft and Checkout(draft, await operator.call(pb.GetPackRequest()))
    files, changes = checkout.changes(force=force, reload=reload) if checkout else ({}, [])
    request.changes.extend(changes)
    try:
        publication = (await operator.call(request)).publication
    except ConflictError as error:
        hint = ". See `skillyard history`; --force overwrites that change"
        raise ConflictError(f"{error}{hint if 'has changed' in str(error) else ''}") from None
    text = _text(publication, canary)
    unchanged = publication.state == pb.PUBLICATION_STATE_UNCHANGED
    if checkout and publication.state == pb.PUBLICATION_STATE_PUBLISHED:
        checkout.note(files)
    if checkout and unchanged and files != dict(checkout.served.files):
        text = (
            "Nothing here has been edited, but the server has moved on. `skillyard export` "
            "fetches its release, and --force publishes this over it."
        )
    operator.show(publication, text)
    return int(publication.state == pb.PUBLICATION_STATE_BLOCKED)


@operation
async def learn(
    operator: Operator,
    note: Note = "",
    override: Override = "",
    canary: Canary = None,
    dry_run: DryRun = False,
) -> int:
    """Learn the accepted feedback, and serve the result if it passes the regression gate."""
    learned = await operator.watch(pb.LearnRequest(terms=_terms(note, override, canary, dry_run)))
    text = _text(learned.publication, canary)
    if learned.held_out_rows:
        text = (
            f"Learned {learned.rows} rows. Each held out in turn, "
            f"{learned.held_out_hits / learned.held_out_rows:.1%} are ranked rightly; the figures "
            f"below include the rows themselves, which flatters them.\n\n{text}"
        )
    operator.show(learned, text)
    return int(learned.publication.state == pb.PUBLICATION_STATE_BLOCKED)


@operation
async def export(
    operator: Operator,
    path: Annotated[Path, Argument(help="A folder, or a .json file for a tools file.")],
    release: Annotated[
        int, Option(min=0, max=2**31 - 1, help="Default: the latest that is served.")
    ] = 0,
    force: Annotated[
        bool, Option("--force", help="Overwrite edits that were not published.")
    ] = False,
) -> None:
    """Write a release as a pack, to edit it or keep it in git."""
    served = await operator.call(pb.GetPackRequest(release=release, whole=True))
    Checkout(path, served).write(force=force)
    operator.show(
        pb.GetPackResponse(release=served.release), f"Wrote release {served.release} to {path}."
    )


@operation
async def rollback(operator: Operator, release: Number = 0, note: Note = "") -> None:
    """Serve an earlier release again: by default, the one before the last edit."""
    request = pb.RollbackRequest(release=release, note=note)
    if release:  # Without one, the server refuses while there is a canary.
        request.known_canary = await canary_to_withdraw(operator)
    done = await operator.call(request)
    operator.show(
        done, f"Rolled back {done.release.note}. That is now release {done.release.number}."
    )


@operation
async def releases(operator: Operator, limit: Limit = 20) -> None:
    """List the releases, newest first."""
    listed = await operator.first(pb.ListReleasesRequest(), limit)
    served = {listed.canary: f"canary {listed.canary_percent}%", listed.stable: "stable"}
    rows = (
        (r.number, served.get(r.number, ""), when(r.create_time), r.author, r.action, _summary(r))
        for r in listed.releases
    )
    text = table(["Release", "Served", "Time", "Author", "Action", "What"], rows)
    unfit = unfit_lines({release.number: release.faults for release in listed.releases})
    operator.show(listed, "\n".join([text, *unfit]))


@operation
async def diff(operator: Operator, before: Number = 0, after: Number = 0) -> None:
    """Show how two releases differ: by default, the stable one and the one before it."""
    found = await operator.call(pb.DiffReleasesRequest(before=before, after=after))
    operator.show(found, found.diff.rstrip("\n") or "They are the same.")


@operation
async def history(operator: Operator, limit: Limit = 50) -> None:
    """List who did what, newest first."""
    listed = await operator.first(pb.ListEventsRequest(), limit)
    rows = ((when(e.time), e.author, e.action, e.release or "", e.detail) for e in listed.events)
    operator.show(listed, table(["Time", "Author", "Action", "Release", "Detail"], rows))


async def canary_to_withdraw(operator: Operator) -> int:
    """Warns of it, and asks if a person is there to answer. Zero if there is none."""
    listed = await operator.call(pb.ListReleasesRequest(page_size=1))
    if listed.canary:
        status.say(
            f"This withdraws release {listed.canary}, "
            f"the canary that {listed.canary_percent}% of callers get."
        )
        if sys.stdin and sys.stdin.isatty() and not confirm("Go on?", err=True):
            raise InvalidRequestError("nothing was changed")
    return int(listed.canary)


def _terms(note: str, override: str, canary: int | None, dry_run: bool) -> pb.Terms:
    return pb.Terms(
        note=note, override_reason=override, canary_percent=canary or 0, validate_only=dry_run
    )


def _summary(release: pb.Release) -> str:
    skills = (
        ", ".join(release.skills) if len(release.skills) < 4 else f"{len(release.skills)} skills"
    )
    override = release.override_reason and f"(overridden: {release.override_reason})"
    return "  ".join(filter(None, [skills, release.note, override]))


def _text(publication: pb.Publication, canary: int | None) -> str:
    if publication.state == pb.PUBLICATION_STATE_UNCHANGED:
        return "That is what is served already."
    number = publication.release.number
    whom = f" to {canary}% of callers" if canary else ""
    ending = {
        pb.PUBLICATION_STATE_PUBLISHED: f"Release {number} is now served{whom}.",
        pb.PUBLICATION_STATE_PASSED: "Nothing was published: this was a dry run.",
        pb.PUBLICATION_STATE_BLOCKED: "Nothing was published. Mend it, or give --override REASON.",
    }[publication.state]
    findings = list(publication.findings)
    lint = findings and findings_text(findings, len({finding.skill for finding in findings}))
    compared, broken = comparison_text(publication.comparison), publication.broken_releases
    return "\n\n".join(filter(None, [lint or "", compared, "\n".join(broken), ending]))
