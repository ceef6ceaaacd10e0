"""The transforms that every SDK is held to, and then those for what is particular to Python."""

import datetime
import enum
import importlib
import logging
import random
import time
import traceback
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Literal

from inlay_sdk import KUBERNETES_OBJECTS, Key, Output, Outputs, Pack, Path, Resource, Schema, Value, log

pack = Pack("foreign-python", version="1.2.3")


class Size(enum.Enum):
    """A choice, as an enum."""

    SMALL = "small"
    LARGE = "large"


@dataclass
class Port:
    """A nested dataclass."""

    number: Annotated[int, Schema(minimum=1), Key("containerPort")]
    protocol: Literal["TCP", "UDP"] = "TCP"


@dataclass
class Everything:
    """Each type that a setting can have."""

    at: Path
    ratio: float | None
    size: Size = Size.SMALL
    anything: Value | None = None
    ports: list[Port] = field(default_factory=list)
    labels: dict[str, Output[str]] = field(default_factory=dict)


@pack.transform("settings")
def write_settings(resource: Resource, settings: Everything) -> Outputs:
    """Writes its settings back."""
    return Outputs().set(settings.at, settings)


@pack.transform("edits")
def edits(resource: Resource) -> Outputs:
    """Makes each kind of edit."""
    outputs = Outputs().set(Path("spec").key("a.b/c"), {"on": True}).set_default("spec.kept", 2)
    outputs.set_default("spec.filled", 2).ensure("spec.tags", "x").remove("spec.old").make_secret("spec.token")
    outputs.merge("spec.env", [{"name": "a", "value": 2}]).fill("spec.env", [{"name": "a", "value": 3, "more": 4}])
    outputs.prepend_once("spec.flags", ["-a", "1"]).append_once("spec.flags", ["-z", "1"])
    steps = resource.prop("spec.steps", list[str]).known()
    if steps is None:
        return outputs.set("spec.steps", Output.unknown())
    if "first" not in steps:
        outputs.insert(Path("spec.steps").item(0), "first").append("spec.steps", "last")
    return outputs


@pack.transform("options")
def options(resource: Resource) -> Outputs:
    """Reads and edits options."""
    outputs = Outputs().set("protected", resource.option("protect", bool | None))
    outputs.set_option("customTimeouts.create", "5m").ensure_option("ignoreChanges", "spec.replicas")
    return outputs.remove_option("retainOnDelete")


@dataclass
class Login:
    """A setting that may be secret."""

    password: Output[str]


@pack.transform("combinators")
def combinators(resource: Resource, settings: Login) -> Outputs:
    """Joins and copies a secret without reading it, and adds numbers up."""
    total = Output.all(resource.prop(key, int) for key in ("a", "b")).map(sum)
    url = Output.concat("db://", settings.password, "@", resource.prop("host", str), ":", 5432)
    return Outputs().set("total", total).set("url", url).set_if_some("copy", settings.password)


@pack.transform("update")
def update(resource: Resource) -> Outputs:
    """Puts each entry of `data` in upper case."""
    return Outputs().update("data[*]", str, lambda text: None if text.isupper() else text.upper())


@dataclass
class Container:
    """The one part of a container that the rule needs."""

    image: str


@pack.transform("workloads", types=KUBERNETES_OBJECTS, rules={"pinned": "Every image has a tag"})
def workloads(resource: Resource) -> Outputs:
    """Checks each container, and leaves out what is not a workload."""
    if not resource.is_workload:
        resource.omit()
    for container in resource.containers():
        problem = container.read(Container).map(lambda it: None if ":" in it.image else f"{it.image} has no tag")
        resource.check("pinned", container.get("image").path, problem)
    return Outputs()


@pack.transform("context")
def context(resource: Resource) -> Outputs:
    """Says where it runs."""
    found = resource.context
    kind = found.kubernetes.kind if found.kubernetes else "none"
    resource.note("metadata", f"{resource.type_token} {resource.name} {kind} {len(found.ancestors)}")
    return Outputs()


@pack.rule("private", severity="high", url="https://example.com/private", remediation="Take out the ACL")
def private(resource: Resource) -> str | None:
    """Things are private."""
    acl = resource.prop("acl", str | None).get()
    return None if acl in (None, "private") else f"it is {acl}"


@pack.transform("encrypt", adds=["encrypted"])
def encrypt(resource: Resource) -> Outputs:
    """Adds a property because of another."""
    return Outputs().set_if_some("encrypted", resource.prop("tags.tier", str).map(lambda tier: tier == "prod"))


@pack.rule("fenced", related={"fences": {"type": "test:index:Fence"}})
def fenced(resource: Resource) -> str | None:
    """Each thing has a fence."""
    for _ in resource.related_by("fences", "object.around", resource.name):
        return None
    return "not among " + ", ".join(fence.get("name").read(str).get() for fence in resource.related("fences"))


@pack.rule("facts", needs=["provider", "stack-tags", "outputs"])
def facts(resource: Resource) -> str:
    """Says what it is told."""
    told = [resource.provider.at("inputs.region"), resource.stack_tags.get("team"), resource.outputs.get("id")]
    return " ".join([resource.urn, *(value.read(str).get() for value in told)])


@dataclass
class Unions:
    """Settings of several types."""

    surge: int | str
    other: int | str = 1


@pack.transform("unions")
def unions(resource: Resource, settings: Unions) -> Outputs:
    """Writes its settings back."""
    return Outputs().set("surge", settings.surge).set("other", settings.other)


@pack.transform("library")
def library(resource: Resource) -> Outputs:
    """Prints, and uses the standard library."""
    import base64
    from urllib import parse

    log("from log")
    print("from print", flush=True)
    logging.warning("from logging")
    day = datetime.datetime.strptime("2020-02-28", "%Y-%m-%d") + datetime.timedelta(days=1)
    results = [base64.b64encode(b"hi").decode(), parse.quote("a b"), f"day {day.day}", random.Random(1).randrange(1)]
    try:
        raise ValueError(resource.name)
    except ValueError:
        logging.exception("from a handler")
        results.append("raise ValueError(resource.name)" in traceback.format_exc())
    return Outputs().set("results", results)


@dataclass
class Mistake:
    """Which mistake to make."""

    mistake: str


@pack.transform("raises")
def raises(resource: Resource, settings: Mistake) -> Outputs:
    """Makes a mistake, which has to reach the user with its message."""
    name = resource.prop("name", str | None)

    def boom() -> None:
        raise ValueError("boom")

    def endless() -> None:
        endless()

    mistakes: dict[str, Callable[[], object]] = {
        "raise": boom,
        "recursion": endless,
        "bool": lambda: bool(name),
        "format": lambda: f"{name}",
        "compare": lambda: name == Output("web"),
        "absent": lambda: resource.prop("missing", int),
        "type": lambda: resource.prop("name", int),
        "write": lambda: Outputs().set("name", b"bytes"),
        "time": lambda: time.time(),
        "now": lambda: datetime.datetime.now(),
        "random": lambda: random.random(),
        "uuid": lambda: uuid.uuid4(),
        "file": lambda: open("notes.txt"),  # noqa: SIM115
        "import": lambda: importlib.import_module("csv"),
    }
    mistakes[settings.mistake]()
    return Outputs()
