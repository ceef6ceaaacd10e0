"""A pack to learn from: Deployments of one tier get a minimum number of replicas.

It reads `metadata` and `spec`, and returns only `spec`. In a preview, `spec.replicas` is unknown exactly when
something that decides it is.
"""

from dataclasses import dataclass
from typing import Annotated

from inlay_sdk import Output, Outputs, Pack, Resource, Schema

pack = Pack("teaching")

Count = Annotated[int, Schema(minimum=0)]


@dataclass
class Settings:
    """What a step gives in `with`."""

    tier: str
    """The value of the `tier` label to look for."""
    minimum: Output[Count]
    """The fewest replicas that such a Deployment may have."""


@pack.transform("minimum-replicas", types=["kubernetes:apps/v1:Deployment"])
def minimum_replicas(resource: Resource, settings: Settings) -> Outputs:
    """Gives Deployments of one tier a minimum number of replicas."""
    tier = resource.prop("metadata.labels.tier", str | None)
    replicas = resource.prop("spec.replicas", Count | None)

    # `None` leaves the replicas as they are.
    def raised(tier: str | None) -> Output[int | None]:
        if tier != settings.tier:
            return Output(None)
        return replicas.zip(settings.minimum).map(lambda both: at_least(*both))

    return Outputs().set_if_some("spec.replicas", tier.and_then(raised))


def at_least(replicas: int | None, minimum: int) -> int | None:
    """The minimum, if there are fewer replicas than that. Kubernetes runs one by default."""
    return minimum if (1 if replicas is None else replicas) < minimum else None
