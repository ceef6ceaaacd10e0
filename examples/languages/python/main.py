"""Deploys a chart that shared steps patch, as an inline program of the Automation API."""

from collections.abc import Sequence

import pulumi
from pulumi import automation
from pulumi_kubernetes.core.v1 import ConfigMap
from pulumi_kubernetes.helm.v4 import Chart


class Transforms(pulumi.ComponentResource):
    """Patches the siblings that name it in `depends_on`, and their descendants."""

    def __init__(
        self, name: str, transforms: Sequence[pulumi.Inputs], opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__("inlay:index:Transforms", name, {"transforms": transforms}, opts, remote=True)


def program() -> None:
    """Declares the stack's resources."""
    platform = ConfigMap(
        "platform",
        metadata={"name": "platform", "namespace": "default"},
        data={"registry": "registry.example.com"},
    )

    patches = Transforms(
        "patches",
        [{"uses": "../steps.yaml", "with": {"registry": platform.data["registry"], "replicas": 3}}],
    )

    Chart(
        "ingress",
        chart="../../ingress/chart",
        namespace="default",
        opts=pulumi.ResourceOptions(depends_on=[patches]),
    )


if __name__ == "__main__":
    stack = automation.create_or_select_stack(
        stack_name="dev",
        project_name="languages",
        program=program,
        opts=automation.LocalWorkspaceOptions(work_dir="."),
    )
    stack.up(on_output=print)
