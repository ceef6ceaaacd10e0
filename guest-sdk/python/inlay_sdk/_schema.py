"""The JSON Schema of a transform's settings, derived from their dataclass."""

import ast
import dataclasses
import enum
import inspect
import itertools
import textwrap
from types import NoneType, UnionType
from typing import Any, Literal

from . import _annotations
from ._path import Path
from ._value import Output, Value

_SIMPLE: dict[object, dict[str, str]] = {
    NoneType: {"type": "null"},
    bool: {"type": "boolean"},
    int: {"type": "integer"},
    float: {"type": "number"},
    str: {"type": "string"},
    Path: {"type": "string", "format": "property-path"},
    Value: {},
    Any: {},
    object: {},
}


def schema(annotation: Any, within: tuple[type, ...] = ()) -> dict[str, Any]:
    """The schema of a type, in which no dataclass takes a key that it does not know."""
    shape = _annotations.shape(annotation)
    found: dict[str, Any]
    if shape.base in _SIMPLE:
        found = _SIMPLE[shape.base]
    elif shape.base is Output:
        found = schema(shape.argument(0), within)
    elif shape.base is UnionType:
        found = {"anyOf": [schema(member, within) for member in shape.arguments]}
    elif shape.base is Literal or shape.is_a(enum.Enum):
        found = {"enum": [getattr(choice, "value", choice) for choice in shape.arguments or shape.base]}
    elif shape.base is list:
        found = {"type": "array", "items": schema(shape.argument(0), within)}
    elif shape.base is dict and shape.argument(0) in (str, Any):
        found = {"type": "object", "additionalProperties": schema(shape.argument(1), within)}
    elif dataclasses.is_dataclass(shape.base):
        found = _record(shape.base, within)
    else:
        raise _annotations.unsupported(annotation)
    return found | shape.keywords


def _record(record: Any, within: tuple[type, ...]) -> dict[str, Any]:
    if record in within:
        raise TypeError(f"the settings `{record.__name__}` contain themselves: use `Value` for the inner ones")
    descriptions = _descriptions(record)
    properties, required = {}, []
    for field in _annotations.fields(record):
        entry = schema(field.annotation, (*within, record))
        if field.name in descriptions:
            entry.setdefault("description", descriptions[field.name])
        default = record.__dataclass_fields__[field.name].default
        default = default.known() if isinstance(default, Output) else default
        if isinstance(default, str | int | float):
            entry.setdefault("default", default)
        if not field.has_default and not _is_optional(field.annotation):
            required.append(field.key)
        properties[field.key] = entry
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def _is_optional(annotation: Any) -> bool:
    shape = _annotations.shape(annotation)
    if shape.base is Output:
        return _is_optional(shape.argument(0))
    return shape.base is UnionType and NoneType in shape.arguments


def _descriptions(record: type) -> dict[str, str]:
    """The docstring below each field, which Python keeps only in the source."""
    try:
        definition = ast.parse(textwrap.dedent(inspect.getsource(record))).body[0]
    except (OSError, TypeError, SyntaxError):
        return {}
    found = {}
    for pair in itertools.pairwise(getattr(definition, "body", [])):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                found[name] = inspect.cleandoc(text)
    return found
