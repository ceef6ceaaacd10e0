"""A CrossGuard pack that does the job as a remediation."""

from job import patch
from pulumi_policy import EnforcementLevel, PolicyPack, ResourceValidationPolicy

job = ResourceValidationPolicy("job", "Forces patches and mirrors images", remediate=lambda args: patch(args.props))
PolicyPack("bench", [job], EnforcementLevel.REMEDIATE)
