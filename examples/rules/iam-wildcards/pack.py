"""An IAM policy that is made from a secret is secret itself. With `allow: [read-secrets]` it is judged all the same."""

import json
from typing import Any

from inlay_sdk import Pack, Resource

pack = Pack("iam-wildcards")


def listed(one_or_many: Any) -> list[Any]:
    """IAM takes one item wherever it takes a list."""
    return one_or_many if isinstance(one_or_many, list) else [one_or_many]


@pack.rule("no-wildcard", types=["aws:iam*:Policy", "aws:iam*:RolePolicy"], severity="critical")
def no_wildcard(policy: Resource) -> str | None:
    """No statement allows every action, or every action of a service."""
    document = policy.prop("policy", str | dict[str, Any]).get()
    parsed = json.loads(document) if isinstance(document, str) else document
    for statement in listed(parsed["Statement"]):
        if statement.get("Effect") != "Allow":
            continue
        if "NotAction" in statement:
            return "it allows all but some actions"
        for action in listed(statement["Action"]):
            if action == "*" or action.endswith(":*"):
                return f"it allows `{action}`"
    return None
