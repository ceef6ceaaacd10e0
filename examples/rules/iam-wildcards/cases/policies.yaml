name: a wildcard in a secret policy is found, and not quoted
allow: [read-secrets]
resource:
  type: aws:iam/policy:Policy
  props:
    policy: {fn::secret: '{"Statement": {"Effect": "Allow", "Action": "s3:*"}}'}
expect:
  findings: [{rule: no-wildcard, message: "No statement allows every action, or every action of a service"}]
---
name: a narrow secret policy passes
allow: [read-secrets]
resource:
  type: aws:iam/policy:Policy
  props:
    policy: {fn::secret: '{"Statement": {"Effect": "Allow", "Action": ["s3:GetObject"]}}'}
expect: {}
---
name: a wildcard in a plain policy is quoted
resource:
  type: aws:iam/policy:Policy
  props:
    policy: {Statement: [{Effect: Allow, Action: ["*"]}]}
expect: {findings: [{rule: no-wildcard, message: "it allows `*`"}]}
---
name: denying everything is fine
resource:
  type: aws:iam/policy:Policy
  props:
    policy: '{"Statement": {"Effect": "Deny", "Action": "*"}}'
expect: {}
