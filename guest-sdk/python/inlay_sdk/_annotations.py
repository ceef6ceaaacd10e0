"""What the SDK takes from type annotations."""

import dataclasses
import functools
import types
import typing
from typing import Annotated, Any, NamedTuple, get_args, get_origin


@dataclasses.dataclass(frozen=True)
class Key:
    """The key of a dataclass field, where that is not its name: `Annotated[str, Key("imagePullPolicy")]`."""

    name: str


class Schema:
    """JSON Schema keywords for a setting: `Annotated[int, Schema(minimum=0)]`.

    The host checks settings against them. `minimum` and `maximum` also hold for properties that are read.
    """

    def __init__(self, **keywords: Any) -> None:
        self.keywords = keywords


class Field(NamedTuple):
    """A field of a dataclass."""

    name: str
    key: str
    annotation: Any
    has_default: bool


@functools.cache
def fields(record: Any) -> list[Field]:
    """The fields that a dataclass is made from."""
    hints = typing.get_type_hints(record, include_extras=True)
    found = []
    for field in dataclasses.fields(record):
        if field.init:
            extras = getattr(hints[field.name], "__metadata__", ())
            key = next((extra.name for extra in extras if isinstance(extra, Key)), field.name)
            required = field.default is dataclasses.MISSING and field.default_factory is dataclasses.MISSING
            found.append(Field(field.name, key, hints[field.name], not required))
    return found


class Shape(NamedTuple):
    """An annotation taken apart: `list[int]` has the base `list`, and any union the base `UnionType`."""

    base: Any
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]

    def argument(self, index: int) -> Any:
        """A type argument, which is `Any` if they were left out."""
        return self.arguments[index] if self.arguments else Any

    def is_a(self, parent: type) -> bool:
        """Whether the base is a subclass of `parent`."""
        return isinstance(self.base, type) and issubclass(self.base, parent)


def shape(annotation: Any) -> Shape:
    """Takes an annotation apart, looking through `Annotated`, `NewType` and `type` aliases."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        inner = shape(arguments[0])
        for extra in arguments[1:]:
            if isinstance(extra, Schema):
                inner.keywords.update(extra.keywords)
        return inner
    for link in ("__value__", "__supertype__"):
        if origin is None and hasattr(annotation, link):
            return shape(getattr(annotation, link))
    if origin is typing.Union:
        origin = types.UnionType
    return Shape(origin or (types.NoneType if annotation is None else annotation), arguments, {})


def unsupported(annotation: Any) -> TypeError:
    """The error for a type that no value can be read as."""
    return TypeError(
        f"cannot read a value as {annotation!r}: use str, int, float, bool, None, Path, Value, Any, Output, "
        "a list, a dict with str keys, a union, a Literal, an Enum or a dataclass"
    )
