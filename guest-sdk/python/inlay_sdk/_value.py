"""A value in its two forms: a `Value`, which the host holds, and an `Output`, which has been read as a type.

Each turns into the other and may hold the other, so they are defined together.
"""

from __future__ import annotations

import enum
import json
from collections.abc import Callable, Iterable
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, NoReturn, TypeVar, cast, overload

from . import _annotations, _host
from ._call import text
from ._decode import Decoder, UnknownError, WithheldError
from ._encode import plain_form
from ._path import Path
from ._unknown import Unknown

if TYPE_CHECKING:
    from typing_extensions import TypeForm

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
U = TypeVar("U")

UNKNOWN = object()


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
        return Value(encode(value))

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
        return decode(self, as_type, Path())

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


class Secret(NamedTuple):
    """A secret that has not been read, and how to read it once it is revealed."""

    value: Value
    read: Callable[[Value], Output[Any]]
    may_be_none: bool


class Output(Generic[T_co]):
    """A value that may be unknown in a preview, or secret. `Output(3)` is a known one.

    Whatever is computed from an unknown is unknown. A secret can be written somewhere or joined with
    `Output.concat` as it is; anything else reads it, which needs `allow: [secrets]` on the step and makes
    all later edits secret. The host tracks dependencies by itself.
    """

    def __init__(self, value: T_co) -> None:
        self._state: object = value

    @staticmethod
    def unknown() -> Output[Any]:
        """A value that is not known until the update."""
        return Output(UNKNOWN)

    def _read(self) -> object:
        if isinstance(self._state, Secret):
            return self._state.read(self._state.value.reveal())._read()
        return self._state

    @overload
    def known(self) -> T_co | None: ...
    @overload
    def known(self, otherwise: U) -> T_co | U: ...
    def known(self, otherwise: object = None) -> object:
        """The value, or `otherwise` if it is unknown.

        Prefer `map`: if an unknown leads to a known result here, the preview may lie.
        """
        value = self._read()
        return otherwise if value is UNKNOWN else value

    def get(self) -> T_co:
        """The value, for a plain rule. If it is unknown this raises `Unknown`, which leaves the rule undecided."""
        value = self._read()
        if value is UNKNOWN:
            raise Unknown
        return cast(T_co, value)

    def map(self, compute: Callable[[T_co], U]) -> Output[U]:
        """Computes from the value, if it is known."""
        return self.and_then(lambda value: Output(compute(value)))

    def and_then(self, compute: Callable[[T_co], Output[U]]) -> Output[U]:
        """Computes another output from the value, if it is known."""
        value = self._read()
        if value is UNKNOWN:
            return Output.unknown()
        result = compute(cast(T_co, value))
        if not isinstance(result, Output):
            raise TypeError("the function given to `and_then` must return an Output: use `map` for a plain value")
        return result

    def zip(self, other: Output[U]) -> Output[tuple[T_co, U]]:
        """Both values, if both are known."""
        both: list[Output[Any]] = [self, other]
        return Output.all(both).map(lambda values: (values[0], values[1]))

    @staticmethod
    def all(outputs: Iterable[Output[U]]) -> Output[list[U]]:
        """All the values, if all are known."""
        # Each is read either way, so that an unknown result has the dependencies of all.
        values: list[Any] = [output._read() for output in outputs]
        return Output.unknown() if any(value is UNKNOWN for value in values) else Output(values)

    @staticmethod
    def concat(*parts: str | float | Output[str | float] | Value) -> Output[str]:
        """Joins text, numbers and booleans. A secret part makes the result secret, and is not read."""
        return Value(_host.Value.concat([encode(part) for part in parts])).read(str)

    def __bool__(self) -> NoReturn:
        raise TypeError("an Output may be unknown, so it is neither true nor false: test its value inside `map`")

    def __eq__(self, other: object) -> NoReturn:
        raise TypeError("an Output may be unknown, so it cannot be compared: compare its value inside `map`")

    def __str__(self) -> NoReturn:
        raise TypeError("an Output may be unknown or secret, so it cannot be formatted: use `Output.concat` or `map`")

    def __format__(self, _: str) -> str:
        return str(self)

    def __repr__(self) -> str:
        if isinstance(self._state, Secret):
            return "Output([secret])"
        return "Output.unknown()" if self._state is UNKNOWN else f"Output({self._state!r})"

    # A dataclass takes only what is hashable as a default.
    __hash__ = object.__hash__


def resolve(value: object) -> object:
    """What nested outputs hold: a plain value or `UNKNOWN`. A secret is read only if it may be `None`."""
    while isinstance(value, Output):
        if isinstance(value._state, Secret) and not value._state.may_be_none:
            break
        value = value._read()
    return value


def encode(value: object) -> _host.Value:
    """Hands `value` to the host, without reading any secret in it."""
    parts: list[_host.Value] = []

    def stand_in(item: object) -> object:
        if isinstance(item, Output):
            return item._state.value if isinstance(item._state, Secret) else item._state
        if item is UNKNOWN:
            return {"fn::unknown": None}
        if isinstance(item, Value):
            parts.append(item._handle)
            return {"fn::part": len(parts) - 1}
        return plain_form(item)

    return _host.Value.from_json(json.dumps(value, default=stand_in, allow_nan=False), parts)


def decode(value: Value, annotation: Any, path: Path) -> Output[Any]:
    """Reads `value`, which is at `path`, as the type `annotation`."""
    try:
        return Output(_DECODER.read(value._handle, annotation, path))
    except UnknownError:
        return Output.unknown()
    except WithheldError:
        shape = _annotations.shape(annotation)
        may_be_none = shape.base in (Any, object, NoneType, UnionType) or None in shape.arguments
        return Output(Secret(value, lambda revealed: decode(revealed, annotation, path), may_be_none))


_DECODER = Decoder(
    {
        Value: lambda handle, _shape, _path: Value(handle),
        Output: lambda handle, shape, path: decode(Value(handle), shape.argument(0), path),
    }
)
