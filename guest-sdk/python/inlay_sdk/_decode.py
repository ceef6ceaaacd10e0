"""From the host's values to Python's, reading only what the type asks for."""

from __future__ import annotations

import contextlib
import dataclasses
import enum
import json
from collections.abc import Callable, Mapping
from types import NoneType, UnionType
from typing import Any, Literal

from . import _annotations, _host
from ._annotations import Shape
from ._call import text
from ._path import Path


class ReadError(ValueError):
    """A value does not fit the type that it was read as."""


class UnknownError(Exception):
    """The type needs a part that is unknown."""


class WithheldError(Exception):
    """The type needs a part that is secret."""


_KINDS: dict[object, str] = {
    NoneType: "null",
    bool: "boolean",
    int: "number",
    float: "number",
    str: "text",
    Path: "text",
    list: "sequence",
    dict: "mapping",
}
_NATURAL: dict[str, type] = {"sequence": list, "mapping": dict}


class Decoder:
    """Reads the host's values as plain Python types, and hands each type in `readers` to its own function.

    Such a function is called before anything is read, so the value may be absent, unknown or secret.
    """

    def __init__(self, readers: Mapping[type, Callable[[_host.Value, Shape, Path], object]]) -> None:
        self._readers = readers

    def read(self, handle: _host.Value, annotation: Any, path: Path) -> Any:
        """Reads `handle`, which is at `path`. Raises `UnknownError` or `WithheldError` at a part that it cannot see."""
        shape = _annotations.shape(annotation)
        if shape.base in self._readers:
            return self._readers[shape.base](handle, shape, path)
        kind = _kind(handle)
        if shape.base is UnionType:
            return self._read_union(handle, kind, shape, path)
        if kind == "unknown":
            raise UnknownError
        if kind == "withheld":
            raise WithheldError
        if kind == "opaque":
            raise _misfit(path, "an asset or the like can only be read as a `Value`")
        if shape.base in (Any, object):
            return self.read(handle, _NATURAL[kind], path) if kind in _NATURAL else _json(handle)
        if kind == "absent":
            raise _misfit(path, "nothing is there; add `| None` to its type if that may be")
        if shape.base is Literal or shape.is_a(enum.Enum):
            return self._read_choice(handle, shape, path)

        is_record = dataclasses.is_dataclass(shape.base)
        expected = "mapping" if is_record else _KINDS.get(shape.base)
        if expected is None or (shape.base is dict and shape.argument(0) not in (str, Any)):
            raise _annotations.unsupported(annotation)
        if kind != expected:
            raise _misfit(path, f"expected {expected}, found {kind}")
        if is_record:
            return self._read_record(handle, shape.base, path)
        if shape.base is list:
            indexes = range(handle.length())
            return [self.read(handle.at(f"[{index}]"), shape.argument(0), path.item(index)) for index in indexes]
        if shape.base is dict:
            keys = handle.keys()
            return {key: self.read(_entry(handle, key), shape.argument(1), path.key(key)) for key in keys}
        if kind == "number":
            return _read_number(_json(handle), shape, path)
        return Path(_json(handle)) if shape.base is Path else _json(handle)

    def _read_union(self, handle: _host.Value, kind: str, shape: Shape, path: Path) -> Any:
        members = [member for member in shape.arguments if member is not NoneType]
        if kind in ("absent", "null") and len(members) < len(shape.arguments):
            return None
        if len(members) == 1:
            return self.read(handle, members[0], path)
        for member in members:
            with contextlib.suppress(ReadError):
                return self.read(handle, member, path)
        names = " | ".join(getattr(member, "__name__", repr(member)) for member in members)
        raise _misfit(path, f"expected {names}, found {kind}")

    def _read_choice(self, handle: _host.Value, shape: Shape, path: Path) -> Any:
        found = self.read(handle, Any, path)
        choices = shape.arguments or tuple(shape.base)
        written = [getattr(choice, "value", choice) for choice in choices]
        for choice, form in zip(choices, written, strict=True):
            # To Python, `True == 1`.
            if form == found and isinstance(form, bool) == isinstance(found, bool):
                return choice
        raise _misfit(path, f"expected one of {written}, found {found!r}")

    def _read_record(self, handle: _host.Value, record: Any, path: Path) -> Any:
        """An entry that the dataclass does not have is never read, so it may be unknown or secret."""
        arguments = {}
        for field in _annotations.fields(record):
            entry = _entry(handle, field.key)
            if not (field.has_default and _kind(entry) == "absent"):
                arguments[field.name] = self.read(entry, field.annotation, path.key(field.key))
        return record(**arguments)


def _read_number(number: float, shape: Shape, path: Path) -> Any:
    if shape.base is int and number != int(number):
        raise _misfit(path, f"expected a whole number, found {number}")
    if number < shape.keywords.get("minimum", number):
        raise _misfit(path, f"expected at least {shape.keywords['minimum']}, found {number}")
    if number > shape.keywords.get("maximum", number):
        raise _misfit(path, f"expected at most {shape.keywords['maximum']}, found {number}")
    return shape.base(number)


def _kind(handle: _host.Value) -> str:
    return handle.kind().name.lower()


def _json(handle: _host.Value) -> Any:
    return json.loads(handle.json())


def _entry(handle: _host.Value, key: str) -> _host.Value:
    return handle.at(text(Path().key(key)))


def _misfit(path: Path, reason: str) -> ReadError:
    return ReadError(f"cannot read `{path}`: {reason}" if path else reason)
