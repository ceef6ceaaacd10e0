"""Rules, and the plain ones among them: functions from a resource to nothing, or to a message."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from ._resource import Resource
from ._unknown import Unknown
from ._value import Output

Severity = Literal["low", "medium", "high", "critical"]
Problem = str | None | Output[str | None]


@dataclass(frozen=True)
class Rule:
    """What a rule demands, and what else the user is told with each finding."""

    description: str
    _: KW_ONLY
    severity: Severity | None = None
    """How much a finding matters. The step's level alone decides whether it blocks."""
    url: str | None = None
    """Where to read more."""
    remediation: str | None = None
    """What to do about a finding."""


def judge(rule: str, resource: Resource, check: Callable[[], object]) -> None:
    """Reports what `check` says. One that has met an unknown cannot pass, whatever it has made of that."""
    try:
        problem = check()
        if isinstance(problem, Output):
            problem = problem.get()
    except Unknown:
        problem = None
    if isinstance(problem, str):
        resource.violation(rule, "", problem)
    elif problem is not None:
        raise TypeError(f"the rule `{rule}` must return a message or `None`, not `{type(problem).__name__}`")
    elif Unknown.is_met:
        resource.undecided(rule, "")
