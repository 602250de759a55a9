"""`skillyard regress`"""

import contextlib
from pathlib import Path
from typing import Annotated

from typer import Option

from skillyard import InvalidRequestError
from skillyard.text.normalize import MAX_TEXT_LENGTH
from skillyard_protos.v1 import registry_pb2 as pb
from skillyard_protos.v1.comparison_pb2 import Comparison
from skillyard_server.app.admin_client import AdminClient
from skillyard_server.app.context import Context
from skillyard_server.app.evaluation import compare_draft
from skillyard_server.cli.command import MODELS, PACK, command
from skillyard_server.cli.flags import AsJson, MoreRows
from skillyard_server.cli.operate.checkout import Checkout
from skillyard_server.cli.output import show_message
from skillyard_server.evaluation.regress.rendering import comparison_text
from skillyard_server.labels import read_labels
from skillyard_server.labels.messages import row_of
from skillyard_skills.pack import load_pack


@command("target", *PACK, *MODELS, error_status=2)
async def regress(
    context: Context,
    file: MoreRows = None,
    draft: Annotated[Path | None, Option(help="The edited pack folder or tools file.")] = None,
    draft_model: Annotated[str | None, Option(help="Try this language model.")] = None,
    draft_encoder: Annotated[str | None, Option(help="Try this encoder.")] = None,
    as_json: AsJson = False,
) -> int:
    """Say what a draft would break. Exits with 1 on a regression, and 2 on an error."""
    tried = dict(model=draft_model, encoder=draft_encoder)
    models = {name: value for name, value in tried.items() if value}
    if not (draft or models):
        raise InvalidRequestError("give --draft, --draft-model or --draft-encoder")
    if context.target:
        context.check_only_a_target()
        if models or not draft:
            raise InvalidRequestError("a server has only its own models; leave --target out")
        comparison = await _on_the_server(context, draft, file)
    else:
        comparison = await compare_draft(context, draft, file, models)
    same = "The draft is what is served already."
    text = comparison_text(comparison) if comparison.HasField("before") else same
    show_message(comparison, text, as_json=as_json)
    return int(bool(comparison.regressions))


async def _on_the_server(context: Context, draft: Path, file: Path | None) -> Comparison:
    async with contextlib.aclosing(AdminClient(context)) as server:
        served = await server.call(pb.GetPackRequest())
        _, changes = Checkout(draft, served).changes(force=True)
        # While a canary runs, a draft can only be added to it.
        share = (await server.call(pb.ListReleasesRequest(page_size=1))).canary_percent
        terms = pb.Terms(validate_only=True, canary_percent=share)
        request = pb.PublishRequest(changes=changes, terms=terms)
        if file:
            cards = (await server.pages(pb.ListCardsRequest())).cards
            skills = [*(card.skill for card in cards), *load_pack(draft).skills]
            labels = read_labels(file, skills, MAX_TEXT_LENGTH)
            request.rows.extend(map(row_of, labels))
        comparison: Comparison = (await server.call(request)).publication.comparison
    return comparison
