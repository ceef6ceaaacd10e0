"""A transform's result."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Self, TypeVar

from . import _call, _host
from ._resource import Resource
from ._value import Kind, encode, resolve

if TYPE_CHECKING:
    from typing_extensions import TypeForm

T = TypeVar("T")


class Outputs:
    """The edits that a transform makes, which apply only if it returns them.

    Edits apply in the order in which they are made, and each method returns `self`. Each path may use `[*]`,
    `[name=web]`, `$pod` and `$podMetadata`. A value is JSON data, a dataclass or an enum, with `Output`s and
    `Value`s at any depth.
    """

    def __init__(self) -> None:
        self._props: dict[str, _host.Output] = {}
        self._options: dict[str, _host.Output] = {}

    def _prop(self, path: str) -> _host.Output | None:
        return _output_for(path, self._props, _call.target().prop_output)

    def _option(self, path: str) -> _host.Output | None:
        return _output_for(path, self._options, _call.target().option_output)

    def _handles(self) -> list[_host.Output]:
        return [outputs[key] for outputs in (self._props, self._options) for key in sorted(outputs)]

    def set(self, path: str, value: object) -> Self:
        """Puts `value` at `path`, making the maps on the way."""
        if output := self._prop(path):
            output.set(path, encode(value))
        return self

    def set_if_some(self, path: str, value: object) -> Self:
        """Sets `path` to a value, leaves it as it is for `None`, and makes it unknown for an unknown."""
        resolved = resolve(value)
        return self if resolved is None else self.set(path, resolved)

    def update(self, path: str, as_type: TypeForm[T], change: Callable[[T], object]) -> Self:
        """Replaces each existing value at `path` with what `change` makes of it; `None` leaves it as it is.

        `change` may return an `Output`. An unknown item, or an unknown list of them, stays unknown.
        """
        for place in Resource(_call.target()).select(path):
            if place.value.kind not in (Kind.ABSENT, Kind.NULL):
                self.set_if_some(place.path, place.read(as_type).map(change))
        return self

    def set_default(self, path: str, value: object) -> Self:
        """Sets `path` only where it is absent or null."""
        if output := self._prop(path):
            output.set_default(path, encode(value))
        return self

    def insert(self, path: str, item: object) -> Self:
        """Puts `item` into a list, before the index that `path` ends in."""
        if output := self._prop(path):
            output.insert(path, encode(item))
        return self

    def append(self, path: str, item: object) -> Self:
        """Puts `item` at the end of the list at `path`, making the list if need be."""
        if output := self._prop(path):
            output.append(path, encode(item))
        return self

    def ensure(self, path: str, item: object) -> Self:
        """Appends `item` unless the list has an equal one."""
        if output := self._prop(path):
            output.ensure(path, encode(item))
        return self

    def append_once(self, path: str, items: object) -> Self:
        """Puts `items` at the end of the list at `path`, unless it holds them in a row."""
        if output := self._prop(path):
            output.append_once(path, encode(items))
        return self

    def prepend_once(self, path: str, items: object) -> Self:
        """Puts `items` at the start of the list at `path`, unless it holds them in a row."""
        if output := self._prop(path):
            output.prepend_once(path, encode(items))
        return self

    def merge(self, path: str, value: object) -> Self:
        """Merges `value` into what is at `path`: maps by key, and lists by merge key. The given values win."""
        if output := self._prop(path):
            output.merge(path, encode(value))
        return self

    def fill(self, path: str, value: object) -> Self:
        """As `merge`, but the resource's values win."""
        if output := self._prop(path):
            output.fill(path, encode(value))
        return self

    def remove(self, path: str) -> Self:
        """Takes out whatever is at `path`."""
        if output := self._prop(path):
            output.remove(path)
        return self

    def make_secret(self, path: str) -> Self:
        """Makes whatever is at `path` secret."""
        if output := self._prop(path):
            output.make_secret(path)
        return self

    def set_option(self, path: str, value: object) -> Self:
        """Sets an option, such as `protect` or `customTimeouts.create`."""
        if output := self._option(path):
            output.set(path, encode(value))
        return self

    def ensure_option(self, path: str, item: object) -> Self:
        """Adds `item` to a list option, such as `ignoreChanges`, unless it is there."""
        if output := self._option(path):
            output.ensure(path, encode(item))
        return self

    def remove_option(self, path: str) -> Self:
        """Unsets an option, or takes an item out of one."""
        if output := self._option(path):
            output.remove(path)
        return self


def _output_for(path: str, made: dict[str, _host.Output], make: Callable[[str], _host.Output]) -> _host.Output | None:
    key = _call.target().key_of(_call.text(path))
    if key is None:
        return None
    if key not in made:
        made[key] = make(key)
    return made[key]
