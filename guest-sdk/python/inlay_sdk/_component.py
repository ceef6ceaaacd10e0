"""The module that componentize-py wraps: it imports `pack.py`, and exports what `pack.wit` asks for."""

from __future__ import annotations

import importlib
import sys

from . import _call, _host, _imports, _sandbox
from ._failure import explain
from ._pack import Pack
from ._resource import Resource
from ._value import Value


class BuildError(Exception):
    """The pack cannot be imported or described."""


def _load() -> tuple[Pack, str]:
    sys.dont_write_bytecode = True
    _sandbox.install()
    _imports.explain_native_code()
    try:
        pack = getattr(importlib.import_module("pack"), "pack", None)
        if not isinstance(pack, Pack):
            raise TypeError('pack.py must define `pack = Pack("name")`')
        _imports.preload()
        return pack, pack.describe()
    except BaseException as error:
        # The traceback would show only the SDK's frames.
        sys.tracebacklimit = 0
        raise BuildError(explain(error)) from None


_Err = importlib.import_module("componentize_py_types").Err
importlib.import_module("wit_world.imports.host")
_pack, _description = _load()


class WitWorld:
    """The component's exports, under the name that componentize-py looks for."""

    def describe(self) -> str:
        """Says what the pack holds."""
        return _description

    def transform(self, name: str, target: _host.Target, settings: _host.Value) -> list[_host.Output]:
        """Runs one transform. An exception that escaped would be a trap without a message."""
        _call.enter(target)
        _imports.close()
        try:
            return _pack._run(name, Resource(target), Value(settings))._handles()
        except BaseException as error:
            raise _Err(explain(error)) from None
        finally:
            sys.stdout.flush()
            sys.stderr.flush()
