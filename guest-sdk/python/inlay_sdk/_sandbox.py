"""Python's standard library in a sandbox.

A system call would be a bare trap. So printing goes to the host's log, and what cannot work raises.
"""

import builtins
import io
import linecache
import os
import random
import sys
import time
import traceback
from collections.abc import Callable
from typing import Any, TextIO

from . import _call, _host


class SandboxError(RuntimeError):
    """A transform asked for a clock, randomness or a file, none of which a pack has."""


def log(message: str) -> None:
    """Shows the user a line, for debugging. So does `print`."""
    if _call.is_running():
        _host.log(_call.text(message))
    else:
        print(message, file=sys.stderr)


class _Log(io.TextIOBase):
    """Stands in for standard output or standard error."""

    def __init__(self, during_build: TextIO) -> None:
        self._during_build = during_build
        self._line = ""

    def write(self, text: str) -> int:
        if not _call.is_running():
            return self._during_build.write(text)
        *lines, self._line = (self._line + text).split("\n")
        for line in lines:
            log(line)
        return len(text)

    def flush(self) -> None:
        if self._line:
            self.write("\n")


def _deny(owner: object, names: str, lack: str) -> None:
    def denied(name: str, original: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: object, **keywords: object) -> Any:
            if not _call.is_running():
                return original(*arguments, **keywords)
            # `logging` stamps each record, whether or not its format shows the time.
            if name == "time_ns" and sys._getframe(1).f_globals.get("__name__") == "logging":
                return 0
            raise SandboxError(f"a pack has no {lack}, so `{name}` cannot work: pass what it needs as a setting")

        return call

    for name in names.split():
        if hasattr(owner, name):
            setattr(owner, name, denied(name, getattr(owner, name)))


def _without_files(original: Callable[..., Any], answer: object) -> Callable[..., Any]:
    return lambda *arguments, **keywords: answer if _call.is_running() else original(*arguments, **keywords)


def install() -> None:
    """Replaces what would trap. This runs before the pack is imported, so that it binds the replacements."""
    sys.stdout, sys.stderr = _Log(sys.stdout), _Log(sys.stderr)
    _deny(time, "time time_ns monotonic monotonic_ns perf_counter perf_counter_ns process_time sleep", "clock")
    # The C version of `datetime` asks the system for the time; the Python one asks `time`.
    modules: dict[str, Any] = sys.modules
    modules["_datetime"] = None
    _deny(os, "urandom", "randomness")
    # The shared generator is seeded by the build, and would give every call the same numbers.
    shared = [name for name in random.__all__ if name.islower()]
    _deny(random, " ".join([*shared, "_urandom"]), "randomness")
    # A traceback shows the lines that the build has kept, and looks for no others.
    linecache.checkcache = _without_files(linecache.checkcache, None)
    linecache.updatecache = _without_files(linecache.updatecache, [])
    # To place its carets it parses a part of the line, and the parser opens a file when that is no expression.
    vars(traceback)["_extract_caret_anchors_from_line_segment"] = lambda _: None
    _deny(builtins, "open input", "files")
    _deny(io, "open", "files")
    _deny(os, "open stat lstat listdir scandir mkdir", "files")
