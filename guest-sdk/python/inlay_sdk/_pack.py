"""What a pack holds, and how the host's calls reach the author's functions."""

from __future__ import annotations

import dataclasses
import inspect
import json
import typing
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, NamedTuple, TypeVar

from ._outputs import Outputs
from ._resource import Resource
from ._rule import Problem, Rule, Severity, judge
from ._schema import schema
from ._value import Value

Function = TypeVar("Function", bound=Callable[[Resource], Outputs] | Callable[[Resource, Any], Outputs])
Check = TypeVar("Check", bound=Callable[[Resource], Problem] | Callable[[Resource, Any], Problem])
Need = Literal["related", "provider", "stack-tags", "outputs"]
Related = Mapping[str, Mapping[str, object]]

KUBERNETES_OBJECTS = ("kubernetes:*/*:*", "!kubernetes:helm.sh/*", "!kubernetes:yaml/*", "!kubernetes:kustomize/*")
"""Type globs for every Kubernetes object, without the provider's Charts, Releases and file loaders."""

_NO_SETTINGS = {"type": "object", "properties": {}, "additionalProperties": False}


class _Transform(NamedTuple):
    function: Callable[..., object]
    settings: Any
    description: dict[str, object]
    is_plain_rule: bool


class Pack:
    """A named list of transforms, which run in the order in which they are declared.

    `pack.py` must have one called `pack`.
    """

    def __init__(self, name: str, version: str = "0.1.0") -> None:
        self.name = name
        self.version = version
        self._transforms: dict[str, _Transform] = {}

    def transform(
        self,
        name: str,
        *,
        types: Iterable[str] = (),
        rules: Mapping[str, str | Rule] | None = None,
        needs: Iterable[Need] = (),
        related: Related | None = None,
        adds: Iterable[str] = (),
    ) -> Callable[[Function], Function]:
        """Declares a function of a `Resource` and, if it has any, a dataclass of settings.

        `types` are globs over Pulumi types, of which those that start with `!` exclude; the default is every
        type. `rules` says what each rule that it may report demands. Its docstring's first line is its summary.

        `needs` is what it is to be told beyond the resource's inputs and options. `related` maps names to matches, as
        in a step. `adds` are the top-level properties that it may add even after it has read a secret.
        """
        _check_name(name, "transform")

        def declare(function: Function) -> Function:
            description = _describe(name, function, types, rules or {}, needs, related or {})
            self._add(_Transform(function, _settings_type(function), description | {"adds": _listed(adds)}, False))
            return function

        return declare

    def rule(
        self,
        name: str,
        *,
        types: Iterable[str] = (),
        severity: Severity | None = None,
        url: str | None = None,
        remediation: str | None = None,
        needs: Iterable[Need] = (),
        related: Related | None = None,
    ) -> Callable[[Check], Check]:
        """Declares a plain rule: a function like a transform's, which returns `None` or says what is wrong.

        Its docstring's first line is what it demands.
        """
        _check_name(name, "rule")

        def declare(function: Check) -> Check:
            rule = Rule(_summary(function), severity=severity, url=url, remediation=remediation)
            description = _describe(name, function, types, {name: rule}, needs, related or {})
            self._add(_Transform(function, _settings_type(function), description, True))
            return function

        return declare

    def _add(self, transform: _Transform) -> None:
        name = str(transform.description["name"])
        if name in self._transforms:
            raise ValueError(f"the pack already has a transform called `{name}`")
        self._transforms[name] = transform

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
        if transform.is_plain_rule:
            judge(name, resource, lambda: transform.function(*arguments))
            return Outputs()
        outputs = transform.function(*arguments)
        if not isinstance(outputs, Outputs):
            raise TypeError(f"the transform `{name}` must return `Outputs`, not `{type(outputs).__name__}`")
        return outputs


def _check_name(name: object, what: str) -> None:
    if not isinstance(name, str):
        raise TypeError(f'a {what} needs a name: write `@pack.{what}("name")`')


def _listed(texts: Iterable[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


def _summary(function: Callable[..., object]) -> str:
    return (inspect.getdoc(function) or "").partition("\n")[0].removesuffix(".")


def _describe(
    name: str,
    function: Callable[..., object],
    types: Iterable[str],
    rules: Mapping[str, str | Rule],
    needs: Iterable[str],
    related: Related,
) -> dict[str, object]:
    settings = _settings_type(function)
    declared = {key: Rule(rule) if isinstance(rule, str) else rule for key, rule in rules.items()}
    return {
        "name": name,
        "summary": _summary(function),
        "types": _listed(types),
        "rules": [{"id": key, **dataclasses.asdict(rule)} for key, rule in declared.items()],
        "needs": sorted({*_listed(needs), *(["related"] if related else [])}),
        "related": related,
        "settings": schema(settings) if settings else _NO_SETTINGS,
    }


def _settings_type(function: Callable[..., object]) -> Any:
    parameters = list(inspect.signature(function).parameters)
    if len(parameters) == 1:
        return None
    settings = typing.get_type_hints(function).get(parameters[1]) if len(parameters) == 2 else None
    if not dataclasses.is_dataclass(settings):
        raise TypeError("a transform takes a `Resource`, then any settings as one parameter typed as a dataclass")
    return settings
