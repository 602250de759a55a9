"""`skillyard fetch` and `health`"""

import asyncio
import contextlib
from pathlib import Path
from typing import Annotated

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from typer import Argument, Option

from skillyard import UnavailableError
from skillyard.transport.channels import HEALTH_CHECK, Channel
from skillyard_server.app.context import Context
from skillyard_server.cli.command import MODELS, command
from skillyard_server.cli.output import show
from skillyard_server.models import hub
from skillyard_server.models.names import CPU_ENCODER, FOUR_BITS, GPU_ENCODER, GPU_MODEL
from skillyard_skills.executor.serving import LIVENESS

_PROBE_SECONDS = 3.0


@command(*MODELS, "config")
async def fetch(
    context: Context, folder: Annotated[Path, Argument(help="Where to put them.")]
) -> None:
    """Gather the models into a folder, for use with no network. By default, the cpu profile's."""
    settings = context.settings
    encoder, model = (GPU_ENCODER, GPU_MODEL) if settings.profile == "gpu" else (CPU_ENCODER, None)
    model = None if settings.model_url else (settings.model or "").removesuffix(FOUR_BITS) or model
    for name, is_encoder in [(settings.encoder or encoder, True), (model, False)]:
        if name:
            copy = await asyncio.to_thread(hub.fetch, name, folder, encoder=is_encoder)
            show(f"{name} is in {copy}")
    show(f"With SKILLYARD_MODELS_DIR={folder}, no network is needed.")


@command("target", "config")
async def health(
    context: Context,
    live: Annotated[bool, Option("--live", help="Ask only whether it answers at all.")] = False,
    wait: Annotated[float, Option(metavar="SECONDS", min=0, help="Keep asking that long.")] = 0,
) -> int:
    """Exit with 0 if the server is ready."""
    settings = context.settings
    target, request = (
        context.target or settings.address,
        HealthCheckRequest(service=LIVENESS * live),
    )
    tls = None if target.startswith("unix:") else settings.credentials["tls"] or None
    end, state = asyncio.get_running_loop().time() + wait, "does not answer"
    with contextlib.closing(Channel(target, tls)) as channel:
        while True:
            with contextlib.suppress(grpc.RpcError):
                sent = channel.call(HEALTH_CHECK, request.SerializeToString(), _PROBE_SECONDS)
                answer = HealthCheckResponse.FromString(await sent)
                if answer.status == HealthCheckResponse.SERVING:
                    show("alive" if live else "ready")
                    return 0
                state = "is starting or draining"
            if asyncio.get_running_loop().time() >= end:
                raise UnavailableError(f"the server at {target} {state}")
            await asyncio.sleep(0.2)
