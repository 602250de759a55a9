"""The encoder, reranker and generator as calls to replicas on a Ray cluster."""

import asyncio
import json
import time
from collections.abc import Sequence
from typing import Any

from ray import cluster_resources, serve
from ray.exceptions import RayActorError, RayError
from ray.serve.exceptions import RayServeException
from tenacity import retry, retry_if_exception_type, wait_fixed

from skillyard import errors
from skillyard_protos.status import Refusal
from skillyard_protos.v1.options_pb2 import FieldRules
from skillyard_protos.v1.skill_pb2 import Parameter, Skill
from skillyard_server.models.cluster.node import join
from skillyard_server.models.cluster.replica import Replica, SentCard
from skillyard_server.models.hub import ModelError
from skillyard_server.models.interface import Embedding, Generated, Models, Prompt, Scores
from skillyard_server.models.profile import replicas_profile
from skillyard_server.settings import Settings
from skillyard_skills.pack.model import digest

_FOR_REPLICAS = {
    *("model", "encoder", "models_dir", "int8", "rerank", "memory_gb", "kernels"),
    *("batch_items", "batch_tokens", "queue_length", "patience"),
    *("sequences", "sequence_tokens", "generated_tokens"),
}
# In the application's name, since replicas outlive the servers that started them. Raise it when
# `Replica`'s calls or answers change, or the module of a class in them: Ray pickles those by name.
_PROTOCOL = 3
_NO_DEADLINE_SECONDS = 3600.0
_START_SECONDS = 1800.0  # A replica may have to download its models.
_RETRY_SECONDS = 0.05


def _application(settings: Settings) -> Any:
    """Servers with the same models share one application, which outlives them."""
    join(str(settings.ray))
    profile = replicas_profile(settings, cluster_resources().get("GPU", 0))
    own = settings.model_dump(mode="json", include=_FOR_REPLICAS) | {"profile": profile}
    if settings.model_url:  # So that they load no language model. They never call it.
        own["model_url"] = settings.model_address
    name = f"skillyard-v{_PROTOCOL}-{digest(json.dumps(own, sort_keys=True))[:8]}"
    serve.start(proxy_location="Disabled")  # Callers come through our server alone.
    running = serve.status().applications.get(name)
    deployments = running.deployments.values() if running else ()
    count = sum(sum(each.replica_states.values()) for each in deployments)
    if not count or settings.replicas not in (None, count):
        deployment = serve.deployment(
            Replica,
            num_replicas=settings.replicas or 1,
            # So that our queue, which knows the deadlines, is the one that refuses.
            max_ongoing_requests=2 * settings.queue_length,
            ray_actor_options={"num_gpus": int(profile == "gpu")},
            logging_config={"enable_access_log": False},
            health_check_period_s=2,
        )
        serve.run(deployment.bind(own), name=name, route_prefix=None)
    return serve.get_app_handle(name)


async def deploy(settings: Settings) -> Models:
    failed = f"the replicas on Ray at {settings.ray} did not start"
    try:
        async with asyncio.timeout(_START_SECONDS):
            handle = await asyncio.to_thread(_application, settings)
            name, has_model, on_gpu = await handle.remote("about")
    except TimeoutError:
        raise ModelError(f"{failed} in time; see `ray status`") from None
    except (ConnectionError, RuntimeError, ValueError, RayError, RayServeException) as error:
        cause = str(error).strip().rpartition("\n")[2]
        raise ModelError(f"{failed}: {cause}") from error
    replicas = Replicas(handle)
    models = Models(name, settings, on_gpu, replicas)
    if has_model:
        models.reranker, models.generator = replicas, replicas.generate
    return models


class Replicas:
    """The queues and the card caches are in the replicas, and each refuses for itself."""

    def __init__(self, handle: Any) -> None:
        self._handle = handle

    async def embed(
        self, text: str, timeout: float | None = None, *, query: bool = True
    ) -> Embedding:
        embedding: Embedding = await self._call("embed", text, query, timeout=timeout)
        return embedding

    async def prefill(self, skill: Skill) -> SentCard:
        """One replica proves that the card fits. The others cache it when they first meet it."""
        card = SentCard(_as_the_model_reads(skill).SerializeToString(deterministic=True))
        await self._call("prefill", card, timeout=None)
        return card

    async def score(self, text: str, cards: Sequence[Any], timeout: float | None = None) -> Scores:
        scores: Scores = await self._call("score", text, cards, timeout=timeout)
        return scores

    async def generate(self, prompt: Prompt, timeout: float) -> Generated:
        generated: Generated = await self._call("generate", prompt, timeout=timeout)
        return generated

    async def _call(self, method: str, *arguments: object, timeout: float | None) -> Any:
        end = time.monotonic() + (_NO_DEADLINE_SECONDS if timeout is None else timeout)
        try:
            answer = await self._send(method, arguments, end, has_deadline=timeout is not None)
        except TimeoutError:
            raise errors.DeadlineExceededError("no replica answered in time") from None
        except (RayError, RayServeException) as error:
            raise errors.UnavailableError(f"no replica answered: {error}") from error
        if isinstance(answer, Refusal | ModelError):
            raise errors.error_for(answer) if isinstance(answer, Refusal) else answer
        return answer

    @retry(retry=retry_if_exception_type(RayActorError), wait=wait_fixed(_RETRY_SECONDS))
    async def _send(self, method: str, arguments: Any, end: float, *, has_deadline: bool) -> Any:
        """What a dying replica had accepted goes to another, while there is time."""
        if (left := end - time.monotonic()) <= 0:
            raise TimeoutError
        response = self._handle.remote(method, *arguments, left if has_deadline else None)
        try:
            return await asyncio.wait_for(response, left)
        except TimeoutError:
            response.cancel()
            raise


def _as_the_model_reads(skill: Skill) -> Skill:
    """Without entity lists and the like, which would make each request large."""
    inputs, outputs = (
        [Parameter(name=p.name, rules=FieldRules(label=p.rules.label)) for p in parameters]
        for parameters in (skill.inputs, skill.outputs)
    )
    return Skill(id=skill.id, card=skill.card, inputs=inputs, outputs=outputs)
