"""A Python program that registers the job as a stack transform. Its argument is the monitor's address."""

import asyncio
import sys

import pulumi
from job import patch
from pulumi.runtime.stack import run_in_stack


def transform(args: pulumi.ResourceTransformArgs) -> pulumi.ResourceTransformResult:
    """Does the job on one resource."""
    return pulumi.ResourceTransformResult(patch(args.props), args.opts)


pulumi.runtime.configure(pulumi.runtime.Settings(project="test", stack="dev", monitor=sys.argv[1], dry_run=True))
asyncio.run(run_in_stack(lambda: pulumi.runtime.register_resource_transform(transform)))
