"""Paths, as settings and as things to build."""

from __future__ import annotations

import json


class Path(str):
    """A property path. As a setting, the host checks its syntax before any resource is touched."""

    def key(self, key: str) -> Path:
        """The path of the entry `key` below this one, quoted if it needs to be."""
        if not key or not all(letter.isalnum() or letter in "_-" for letter in key):
            return Path(f"{self}[{json.dumps(key, ensure_ascii=False)}]")
        return Path(f"{self}.{key}" if self else key)

    def item(self, index: int) -> Path:
        """The path of item `index` below this one."""
        return Path(f"{self}[{index}]")
