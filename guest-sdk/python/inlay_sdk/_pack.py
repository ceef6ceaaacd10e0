"""What a pack holds, and how the host's calls reach the author's functions."""

from __future__ import annotations

import dataclasses
import inspect
import json
import typing
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

from ._outputs import Outputs
from ._resource import Resource
from ._schema import schema
from ._value import Value

Function = TypeVar("Function", bound=Callable[[Resource], Outputs] | Callable[[Resource, Any], Outputs])

KUBERNETES_OBJECTS = ("kubernetes:*/*:*", "!kubernetes:helm.sh/*", "!kubernetes:yaml/*", "!kubernetes:kustomize/*")
"""Type globs for every Kubernetes object, without the provider's Charts, Releases and file loaders."""

_NO_SETTINGS = {"type": "object", "properties": {}, "additionalProperties": False}


class _Transform(NamedTuple):
    function: Callable[..., object]
    settings: Any
    description: dict[str, object]


class Pack:
    """A named list of transforms, which run in the order in which they are declared.

    `pack.py` must have one called `pack`.
    """

    def __init__(self, name: str, version: str = "0.1.0") -> None:
        self.name = name
        self.version = version
        self._transforms: dict[str, _Transform] = {}

    def transform(
        self, name: str, *, types: Iterable[str] = (), rules: Mapping[str, str] | None = None
    ) -> Callable[[Function], Function]:
        """Declares a function of a `Resource` and, if it has any, a dataclass of settings.

        `types` are globs over Pulumi types, of which those that start with `!` exclude; the default is every
        type. `rules` says what each rule that it may report demands. Its docstring's first line is its summary.
        """
        if not isinstance(name, str):
            raise TypeError('a transform needs a name: write `@pack.transform("name")`')

        def declare(function: Function) -> Function:
            if name in self._transforms:
                raise ValueError(f"the pack already has a transform called `{name}`")
            settings = _settings_type(function)
            description: dict[str, object] = {
                "name": name,
                "summary": (inspect.getdoc(function) or "").partition("\n")[0].removesuffix("."),
                "types": [types] if isinstance(types, str) else list(types),
                "rules": [{"id": rule, "description": demand} for rule, demand in (rules or {}).items()],
                "settings": schema(settings) if settings else _NO_SETTINGS,
            }
            self._transforms[name] = _Transform(function, settings, description)
            return function

        return declare

    def describe(self) -> str:
        """What the pack tells the host about itself, as JSON."""
        transforms = [transform.description for transform in self._transforms.values()]
        return json.dumps({"name": self.name, "version": self.version, "transforms": transforms})

    def _run(self, name: str, resource: Resource, settings: Value) -> Outputs:
        transform = self._transforms[name]
        arguments: list[object] = [resource]
        if transform.settings:
            known = settings.read(transform.settings).known()
            if known is None:
                raise ValueError("a setting is unknown, and the pack does not declare that setting as an `Output`")
            arguments.append(known)
        outputs = transform.function(*arguments)
        if not isinstance(outputs, Outputs):
            raise TypeError(f"the transform `{name}` must return `Outputs`, not `{type(outputs).__name__}`")
        return outputs


def _settings_type(function: Callable[..., object]) -> Any:
    parameters = list(inspect.signature(function).parameters)
    if len(parameters) == 1:
        return None
    settings = typing.get_type_hints(function).get(parameters[1]) if len(parameters) == 2 else None
    if not dataclasses.is_dataclass(settings):
        raise TypeError("a transform takes a `Resource`, then any settings as one parameter typed as a dataclass")
    return settings
