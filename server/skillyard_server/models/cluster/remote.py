"""The models, as replicas on a Ray cluster."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import Mapping
from typing import Any, Self

from ray import serve
from ray.exceptions import RayActorError, RayError
from ray.serve.exceptions import RayServeException

from skillyard import errors
from skillyard_batching import QueueStats
from skillyard_protos.status import Refusal
from skillyard_protos.v1.options_pb2 import FieldRules
from skillyard_protos.v1.skill_pb2 import Parameter, Skill
from skillyard_server.arguments.completion.completer import Completer
from skillyard_server.models.cluster.node import join
from skillyard_server.models.cluster.replica import Replica, SentCard
from skillyard_server.models.encoder import Embedding
from skillyard_server.models.hub import ModelError
from skillyard_server.ranking.rerank.ranker import Signals
from skillyard_server.settings import Settings
from skillyard_skills.pack.model import digest

_FOR_REPLICAS = {
    *("profile", "model", "encoder", "models_dir", "int8", "rerank", "memory_gb", "kernels"),
    *("batch_items", "batch_tokens", "queue_length", "patience"),
    *("sequences", "sequence_tokens", "generated_tokens"),
}
_UNHURRIED_SECONDS = 3600.0
_START_SECONDS = 1800.0  # A replica may have to download its models.
_RETRY_SECONDS = 0.05


def _application(settings: Settings) -> Any:
    """Servers with the same models share one application, which outlives them."""
    own = settings.model_dump(mode="json", include=_FOR_REPLICAS)
    name = f"skillyard-{digest(json.dumps(own, sort_keys=True))[:8]}"
    join(str(settings.ray))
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
            ray_actor_options={"num_gpus": int(settings.profile == "gpu")},
            logging_config={"enable_access_log": False},
            health_check_period_s=2,
        )
        serve.run(deployment.bind(own), name=name, route_prefix=None)
    return serve.get_app_handle(name)


class RemoteModels:
    @classmethod
    async def deploy(cls, settings: Settings) -> Self:
        try:
            async with asyncio.timeout(_START_SECONDS):
                handle = await asyncio.to_thread(_application, settings)
                models, has_model, on_gpu = await handle.remote("about")
            return cls(handle, models, has_model, on_gpu, settings)
        except TimeoutError:
            raise ModelError(
                f"the replicas on Ray at {settings.ray} did not start in time; see `ray status`"
            ) from None
        except (ConnectionError, RuntimeError, ValueError, RayError, RayServeException) as error:
            cause = str(error).strip().rpartition("\n")[2]
            raise ModelError(
                f"the replicas on Ray at {settings.ray} did not start: {cause}"
            ) from error

    def __init__(
        self, handle: Any, name: str, has_model: bool, on_gpu: bool, settings: Settings
    ) -> None:
        self._handle, self.name, self.has_model, self.on_gpu = handle, name, has_model, on_gpu
        self.at_once = min(2 * settings.batch_items, settings.queue_length)
        self.cascades = settings.rerank == "cascade"
        self.complete: Completer | None = None
        if has_model and settings.fill_arguments != "none":
            self.complete = Completer(self._generate, optional=settings.fill_arguments == "all")
        # The queues and the card caches are in the replicas.
        self.stats: dict[str, QueueStats] = {}
        self.card_lookups = Counter[str]()

    def check_room(self, timeout: float) -> None:
        """Each replica refuses for itself."""

    async def close(self) -> None:
        """The replicas go on."""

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

    async def judge_into(
        self,
        signals: Mapping[str, Signals],
        text: str,
        prefixes: Mapping[str, Any],
        timeout: float | None = None,
    ) -> int:
        judged, batch_size = await self._call(
            "judge", text, [prefixes[s] for s in signals], timeout=timeout
        )
        for known, more in zip(signals.values(), judged, strict=True):
            known.update(more)
        return int(batch_size)

    async def _generate(self, message: str, grammar: str, timeout: float) -> str:
        return str(await self._call("generate", message, grammar, timeout=timeout))

    async def _call(self, method: str, *arguments: object, timeout: float | None) -> Any:
        """What a dying replica had accepted goes to another, while there is time."""
        end = time.monotonic() + (_UNHURRIED_SECONDS if timeout is None else timeout)
        while (left := end - time.monotonic()) > 0:
            response = self._handle.remote(method, *arguments, None if timeout is None else left)
            try:
                answer = await asyncio.wait_for(response, left)
            except TimeoutError:
                response.cancel()
            except RayActorError:
                await asyncio.sleep(_RETRY_SECONDS)
            except (RayError, RayServeException) as error:
                raise errors.UnavailableError(f"no replica answered: {error}") from error
            else:
                if isinstance(answer, Refusal | ModelError):
                    raise errors.error_for(answer) if isinstance(answer, Refusal) else answer
                return answer
        raise errors.DeadlineExceededError("no replica answered in time")


def _as_the_model_reads(skill: Skill) -> Skill:
    """Without entity lists and the like, which would make each request large."""
    inputs, outputs = (
        [Parameter(name=p.name, rules=FieldRules(label=p.rules.label)) for p in parameters]
        for parameters in (skill.inputs, skill.outputs)
    )
    return Skill(id=skill.id, card=skill.card, inputs=inputs, outputs=outputs)
