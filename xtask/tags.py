"""Prints the table of the types that take tags, from the wheels of Pulumi's cloud SDKs that are its arguments.

`host/src/cloud/tagging.rs` explains the rows.
"""

import re
import sys
from collections import defaultdict
from posixpath import dirname
from zipfile import ZipFile

RESOURCE = re.compile(r'@pulumi\.type_token\("([^"]+)"\)\nclass (\w+)\(pulumi\.CustomResource\)')
PARAMETER = re.compile(r"^ {17}(\w+): (.*)$", re.MULTILINE)
NO_TAGS = "- none"


def parameters(source: str, class_name: str) -> dict[str, str]:
    """The annotation of each parameter of a class's constructor."""
    found = re.search(rf"^class {class_name}:\n    def __init__\(__self__(.*?)\):\n", source, re.MULTILINE | re.DOTALL)
    return dict(PARAMETER.findall(found[1])) if found else {}


def camel(name: str) -> str:
    """A property's name in the SDK for Python, as Pulumi itself spells it."""
    return re.sub(r"_(\w)", lambda found: found[1].upper(), name)


def shape(wheel: ZipFile, file: str, annotation: str) -> str:
    """How a property with this `annotation` holds tags."""
    if "Mapping[str, pulumi.Input[_builtins.str]]" in annotation and "Sequence" not in annotation:
        return "map"
    if "Sequence[pulumi.Input[_builtins.str]]" in annotation:
        return "none"
    item = re.search(r"Sequence\[pulumi\.Input\['(_root_inputs\.)?(\w+)'\]\]", annotation)
    if not item:
        return "other"
    folder = file.split("/")[0] if item[1] else dirname(file)
    fields = set(parameters(wheel.read(f"{folder}/_inputs.py").decode(), item[2]))
    if fields == {"key", "value", "propagate_at_launch"}:
        return "propagating-list"
    return "list" if fields == {"key", "value"} else "other"


def tagging(wheel: ZipFile, file: str, source: str, package: str, name: str) -> str:
    """The property and the shape of a type's tags, with a `+` if its provider's default tags reach it."""
    inputs = parameters(source, f"{name}Args") or parameters(source, f"{name}InitArgs")
    if package == "gcp":
        # Google's `tags` are network tags, and some types' `labels` are their settings.
        has_defaults = "def effective_labels(" in source
        if file.endswith("sql/database_instance.py"):
            return "settings.userLabels map"
        candidates = ["resource_labels", "user_labels"] + ["labels"] * has_defaults
    else:
        has_defaults = package == "aws-native" or (package == "aws" and "def tags_all(" in source)
        # CloudFormation calls some after their type, as in `fileSystemTags`.
        own = [key for key in inputs if key.endswith("_tags") and name.lower().endswith(camel(key[:-5]).lower())]
        candidates = ["tags"] + own * (package == "aws-native")
    for key in (key for key in candidates if key in inputs):
        found = shape(wheel, file, inputs[key])
        # Only AWS has lists of tags.
        if found == "none" or (package == "azure-native" and "Sequence" in inputs[key]):
            return NO_TAGS
        return f"{camel(key)} {found}{'+' * has_defaults}"
    return NO_TAGS


def main() -> None:
    """Prints the table for the wheels that are named."""
    rows: dict[str, set[str]] = defaultdict(set)
    for path in sys.argv[1:]:
        with ZipFile(path) as wheel:
            for file in (file for file in wheel.namelist() if file.endswith(".py")):
                source = wheel.read(file).decode()
                if found := RESOURCE.search(source):
                    package, module, name = found[1].split(":")
                    rows[f"{package}:{module.split('/')[0]} {tagging(wheel, file, source, package, found[2])}"].add(
                        name
                    )
    print("# Written by `cargo xtask tags-table`. tagging.rs explains it.")
    for start, names in sorted(rows.items()):
        print(start, *sorted(names))


if __name__ == "__main__":
    main()
