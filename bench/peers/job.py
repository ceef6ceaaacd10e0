"""The benchmark's job, as a user of Pulumi's Python SDKs would write it."""

from typing import Any

MIRROR = "mirror.test"


def mirrored(image: str) -> str:
    """The image under the mirror, with its registry as the first folder."""
    first, slash, _ = image.partition("/")
    if not slash:
        return f"{MIRROR}/docker.io/library/{image}"
    return f"{MIRROR}/{image}" if "." in first or ":" in first else f"{MIRROR}/docker.io/{image}"


def patch(props: Any) -> Any:
    """Forces patches to the object, and mirrors its containers' images."""
    metadata = props["metadata"]
    if metadata.get("annotations") is None:
        metadata["annotations"] = {}
    metadata["annotations"]["pulumi.com/patchForce"] = "true"
    pod = props.get("spec", {}).get("template", {}).get("spec", {})
    for key in ("initContainers", "containers"):
        for container in pod.get(key) or []:
            container["image"] = mirrored(container["image"])
    return props
