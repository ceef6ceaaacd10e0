"""Write a pack for inlay: a function from a `Resource` and your settings to `Outputs`."""

from ._annotations import Key, Schema
from ._decode import ReadError
from ._outputs import Outputs
from ._pack import KUBERNETES_OBJECTS, Pack
from ._path import Path
from ._resource import CONTAINER_LISTS, Ancestor, Context, ObjectType, Place, Resource
from ._rule import Rule
from ._sandbox import SandboxError, log
from ._unknown import Unknown
from ._value import Kind, Output, Value

__all__ = [
    "CONTAINER_LISTS",
    "KUBERNETES_OBJECTS",
    "Ancestor",
    "Context",
    "Key",
    "Kind",
    "ObjectType",
    "Output",
    "Outputs",
    "Pack",
    "Path",
    "Place",
    "ReadError",
    "Resource",
    "Rule",
    "SandboxError",
    "Schema",
    "Unknown",
    "Value",
    "log",
]
