"""The call in progress. Each call gets a fresh instance, so it never has to be cleared."""

from __future__ import annotations

from . import _host

_target: _host.Target | None = None


def enter(target: _host.Target) -> None:
    """Notes the resource that the host is calling for."""
    global _target
    _target = target


def is_running() -> bool:
    """Whether a transform is running, as opposed to the pack being imported by its build."""
    return _target is not None


def target() -> _host.Target:
    """The resource that the host is calling for."""
    if _target is None:
        raise RuntimeError("there is no resource outside a transform")
    return _target


def text(argument: object) -> str:
    """Checks an argument that is to reach the host as text: the bindings trap on anything else."""
    if not isinstance(argument, str):
        raise TypeError(f"expected a str, found `{type(argument).__name__}`")
    argument.encode()
    return argument
