"""A value that may be unknown or secret."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, Generic, NamedTuple, NoReturn, TypeVar, cast, overload

from . import _encode, _host, _value

T_co = TypeVar("T_co", covariant=True)
U = TypeVar("U")

UNKNOWN = object()


class Secret(NamedTuple):
    """A secret that has not been read, and how to read it once it is revealed."""

    value: _value.Value
    read: Callable[[_value.Value], Output[Any]]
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
    def concat(*parts: str | float | Output[str | float] | _value.Value) -> Output[str]:
        """Joins text, numbers and booleans. A secret part makes the result secret, and is not read."""
        return _value.Value(_host.Value.concat([_encode.encode(part) for part in parts])).read(str)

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
