"""Ray Serve's batching in this process, without the cost of a cluster's proxy and handles."""

from collections.abc import Callable
from typing import Any

from ray import serve
from ray.serve._private.common import DeploymentID, ReplicaID
from ray.serve._private.config import DeploymentConfig


def ray_batch(run: Callable[..., Any], items: int) -> Any:
    # The decorator asks which replica it is in. The lock pins the version that takes this answer.
    serve.context._set_internal_replica_context(
        replica_id=ReplicaID("only", DeploymentID("encoder")),
        servable_object=run,
        _deployment_config=DeploymentConfig(max_ongoing_requests=100_000),
        rank=None,
        world_size=1,
    )
    return serve.batch(max_batch_size=items, batch_wait_timeout_s=0.001)(run)
