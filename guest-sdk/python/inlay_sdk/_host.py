"""The bindings that componentize-py generates from `pack.wit`. Their types are in `_host.pyi`.

They are looked up on use, so that a pack can be imported, and its plain functions tested, outside a component.
"""

import sys


def __getattr__(name):
    bindings = sys.modules.get("wit_world.imports.host")
    if bindings is None:
        raise AttributeError(f"`{name}` needs inlay's host: run the pack with `inlay test`")
    return getattr(bindings, name)
