"""The resource that a transform is called for."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, TypeVar, cast

from . import _host
from ._annotations import Key
from ._call import text
from ._path import Path
from ._unknown import Unknown
from ._value import UNKNOWN, Kind, Output, Value, decode

if TYPE_CHECKING:
    from typing_extensions import TypeForm

T = TypeVar("T")

CONTAINER_LISTS = ("initContainers", "containers", "ephemeralContainers")
"""The keys of a pod spec that hold containers."""


@dataclass(frozen=True)
class Ancestor:
    """A resource above another, by its Pulumi type and name."""

    type_token: Annotated[str, Key("type")]
    name: str


@dataclass(frozen=True)
class ObjectType:
    """The type of a Kubernetes object, such as `apps`, `v1` and `Deployment`."""

    group: str
    version: str
    kind: str


@dataclass(frozen=True)
class Context:
    """The deployment, and a resource's place in it."""

    project: str
    """The Pulumi project, or nothing for a manifest stream."""
    stack: str
    """The Pulumi stack, or nothing for a manifest stream."""
    preview: bool
    """Whether values may be unknown."""
    ancestors: list[Ancestor]
    """The resources above this one, the parent first."""
    kubernetes: ObjectType | None
    """What kind of Kubernetes object this is, if it is one."""


@dataclass(frozen=True, eq=False)
class Place:
    """One of the places that a path names."""

    path: Path
    """Its own path, to write to or to report."""
    value: Value
    """What is there, which may be nothing."""

    def read(self, as_type: TypeForm[T]) -> Output[T]:
        """Reads what is there. See `Value.read`."""
        return decode(self.value, as_type, self.path)

    def get(self, key: str) -> Place:
        """The place of the entry `key` below this one."""
        return Place(self.path.key(key), self.value.get(key))


class Resource:
    """A resource's type, properties and options, as the steps before this one left them."""

    def __init__(self, target: _host.Target) -> None:
        self._target = target

    @property
    def type_token(self) -> str:
        """Its Pulumi type, such as `kubernetes:apps/v1:Deployment`."""
        return self._target.type()

    @property
    def name(self) -> str:
        """Its Pulumi name."""
        return self._target.name()

    @property
    def context(self) -> Context:
        """The deployment, and this resource's place in it."""
        return cast(Context, Value(self._target.context()).read(Context).known())

    @property
    def urn(self) -> str:
        """Its URN."""
        return self._needed("urn").read(str).get()

    @property
    def provider(self) -> Value:
        """Its provider's `urn`, `type`, `name` and `inputs`. This takes the need `provider`."""
        return self._needed("provider")

    @property
    def stack_tags(self) -> Value:
        """The map of the stack's tags. This takes the need `stack-tags`."""
        return self._needed("stack-tags")

    @property
    def outputs(self) -> Value:
        """Its outputs. This takes the need `outputs`."""
        return self._needed("outputs")

    def related(self, name: str) -> Iterator[Value]:
        """Each related resource called `name`. At their end it raises `Unknown` if there may be more.

        Each has the `object`, `name`, `urn`, `dependencies` and so on that an expression sees.
        """
        resources = self._needed("related").get(name)
        if resources.kind is Kind.ABSENT:
            raise LookupError(f"it asks for `{name}`, which is not among its `related`")
        return _items(resources)

    def related_by(self, name: str, path: str, wanted: str) -> Iterator[Value]:
        """The same for those that have `wanted` at `path`, or in a list there. It does not go through the others."""
        return _items(Value(self._target.find_related(text(name), text(path), text(wanted))))

    def _needed(self, need: str) -> Value:
        value = Value(self._target.context()).get(need)
        if value.kind is Kind.ABSENT:
            raise LookupError(f"it is not told of `{need}`: declare that need, or upgrade inlay")
        return value

    @property
    def props(self) -> Value:
        """All its properties."""
        return Value(self._target.props())

    @property
    def options(self) -> Value:
        """All its options, under the names that Pulumi YAML gives them."""
        return Value(self._target.options())

    @property
    def is_workload(self) -> bool:
        """Whether it has a pod spec, so that `$pod` and `$podMetadata` name something."""
        return self._target.key_of("$pod") is not None

    def prop(self, path: str, as_type: TypeForm[T]) -> Output[T]:
        """Reads the property at `path`. See `Value.read`."""
        return Place(Path(text(path)), self.props.at(path)).read(as_type)

    def option(self, path: str, as_type: TypeForm[T]) -> Output[T]:
        """Reads the option at `path`. One that is not set is absent."""
        return Place(Path(text(path)), self.options.at(path)).read(as_type)

    def select(self, *paths: str) -> Iterator[Place]:
        """Each place that any of `paths` names. An unknown list gives one unknown place.

        Secret places come last, so that reading them taints no edit to the others. They come revealed, so
        reaching one fails the call unless the step allows `secrets`.
        """
        yield from self.select_public(*paths)
        yield from self.select_secret(*paths)

    def select_public(self, *paths: str) -> Iterator[Place]:
        """The places that any of `paths` names, other than secret ones."""
        return (place for place in _places(self.props, *paths) if not place.value.is_secret)

    def select_secret(self, *paths: str) -> Iterator[Place]:
        """The secret places that any of `paths` names, revealed."""
        for place in _places(self.props, *paths):
            if place.value.is_secret:
                yield from _places(self.props.reveal(), place.path)

    def containers(self) -> Iterator[Place]:
        """Every container of a workload: init, regular and ephemeral. None for other resources."""
        return self.select(*(f"$pod.{key}[*]" for key in CONTAINER_LISTS))

    def check(self, rule: str, path: str, problem: Output[str | None]) -> None:
        """Judges a rule: a message is a violation, `None` passes, and an unknown is undecided."""
        message = problem.known(UNKNOWN)
        if message is UNKNOWN:
            self.undecided(rule, path)
        elif message is not None:
            self.violation(rule, path, cast(str, message))

    def violation(self, rule: str, path: str, message: str) -> None:
        """Reports a broken rule, which the transform must declare."""
        self._target.violation(text(rule), text(path), text(message))

    def undecided(self, rule: str, path: str) -> None:
        """Reports that an unknown keeps a rule from being judged."""
        self._target.undecided(text(rule), text(path))

    def note(self, path: str, message: str) -> None:
        """Tells the user something about a place, without blocking."""
        self._target.note(text(path), text(message))

    def omit(self) -> None:
        """Leaves the resource out. Where that cannot be done, the step fails and says so."""
        self._target.omit()


def _items(resources: Value) -> Iterator[Value]:
    for index in range(resources._handle.length()):
        item = resources.at(f"[{index}]")
        if item.kind is Kind.UNKNOWN:
            raise Unknown
        yield item


def _places(root: Value, *paths: str) -> list[Place]:
    return [Place(Path(own), Value(handle)) for path in paths for own, handle in root._handle.select(text(path))]
