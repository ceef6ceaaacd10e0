"""Imports inside functions. A built pack has no files, so every module has to be loaded by the build."""

import ast
import contextlib
import importlib
import importlib.machinery
import importlib.util
import linecache
import os
import sys
from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import NoReturn

from ._failure import own_file

# What the standard library itself imports late.
_LATE = ("_strptime", "encodings.ascii", "encodings.latin_1", "encodings.utf_16", "traceback", "warnings")
_LATE_IN_TRACEBACK = ("_colorize", "_suggestions", "ast", "difflib", "linecache", "tokenize", "unicodedata")


def preload() -> None:
    """Loads each module that an `import` statement anywhere in the pack's own modules names."""
    seen: set[str] = set()
    wanted = [*_LATE, *_LATE_IN_TRACEBACK]
    while wanted:
        for name in wanted:
            # A missing module may be optional, or the name that of a function. If it matters, the call says so.
            with contextlib.suppress(ImportError):
                importlib.import_module(name)
        fresh = {name: module for name, module in sys.modules.items() if name not in seen}
        seen.update(fresh)
        wanted = [name for module in fresh.values() for name in _imported_by(module)]


def _imported_by(module: ModuleType) -> Iterator[str]:
    file = getattr(module, "__file__", None) or ""
    if not own_file(file) or not file.endswith(".py"):
        return
    with open(file, "rb") as source:
        tree = ast.parse(source.read())
    # Keeps the file's text for tracebacks.
    linecache.getlines(file)
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (module.__package__ or not node.level):
            parent = importlib.util.resolve_name("." * node.level + (node.module or ""), module.__package__)
            yield parent
            yield from (f"{parent}.{alias.name}" for alias in node.names)


class _NoNativeCode:
    """The last finder, which says why a module that is there is not found."""

    def find_spec(self, name: str, folders: Sequence[str] | None, *_: object) -> None:
        start = f"{name.rpartition('.')[2]}."
        for folder in filter(os.path.isdir, folders or sys.path):
            if any(file.startswith(start) and file.endswith((".so", ".pyd")) for file in os.listdir(folder)):
                raise ImportError(f"`{name}` is native code, which cannot run in a pack's sandbox", name=name)


def explain_native_code() -> None:
    """Makes the import of a native module say what is wrong with it."""
    sys.meta_path.append(_NoNativeCode())


class _NoFiles:
    def find_spec(self, name: str, *_: object) -> NoReturn:
        message = f"`{name}` was not loaded when the pack was built: import it at the top of pack.py"
        raise ModuleNotFoundError(message, name=name)


def close() -> None:
    """Makes an import that would look for a file raise instead of trap."""
    sys.meta_path[:] = [importlib.machinery.BuiltinImporter, _NoFiles()]
