"""A value that the host holds."""

from __future__ import annotations

import enum
import json
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from . import _decode, _encode, _host
from ._call import text
from ._path import Path

if TYPE_CHECKING:
    from typing_extensions import TypeForm

    from ._output import Output

T = TypeVar("T")


class Kind(enum.Enum):
    """What a value is. `OPAQUE` is an asset or the like, and `WITHHELD` a secret that has not been revealed."""

    ABSENT = "absent"
    NULL = "null"
    BOOLEAN = "boolean"
    NUMBER = "number"
    TEXT = "text"
    SEQUENCE = "sequence"
    MAPPING = "mapping"
    OPAQUE = "opaque"
    UNKNOWN = "unknown"
    WITHHELD = "withheld"


class Value:
    """Any value, left with the host until it is read. It may be absent, unknown, secret or an asset.

    As a field of your settings it takes anything, and writing it somewhere keeps its secrecy and its
    dependencies without reading it.
    """

    def __init__(self, handle: _host.Value) -> None:
        self._handle = handle

    @staticmethod
    def of(value: object) -> Value:
        """Hands `value` to the host. Any `Output` or `Value` inside it keeps its meaning."""
        return Value(_encode.encode(value))

    @property
    def kind(self) -> Kind:
        """What it is."""
        return Kind[self._handle.kind().name]

    @property
    def is_secret(self) -> bool:
        """Whether it is a secret or lies inside one."""
        return self._handle.is_secret()

    @property
    def dependencies(self) -> list[str]:
        """The URNs of the resources that it came from."""
        return self._handle.dependencies()

    def at(self, path: str) -> Value:
        """The value at a path that names one place."""
        return Value(self._handle.at(text(path)))

    def get(self, key: str) -> Value:
        """The entry called `key`, whatever characters that has."""
        return self.at(Path().key(key))

    def read(self, as_type: TypeForm[T]) -> Output[T]:
        """Reads it as a type. The result is unknown only if a part that the type needs is.

        Use `T | None` where it may be absent or null, and `Output` inside the type to let one part be
        unknown by itself. Raises `ReadError` if it does not fit.
        """
        return _decode.decode(self, as_type, Path())

    def json(self) -> Any:
        """All of it at once, with markers such as `{"fn::unknown": None}` for what cannot be read."""
        return json.loads(self._handle.json())

    def reveal(self) -> Value:
        """The same value with its secrets readable. The call fails unless the step allows `secrets`."""
        return Value(self._handle.reveal())

    def _refuse(self, *_: object) -> NoReturn:
        raise TypeError("a Value may be unknown or secret, so it cannot be tested, compared or formatted: use `read`")

    __bool__ = __str__ = __format__ = __eq__ = _refuse
    __hash__ = object.__hash__
