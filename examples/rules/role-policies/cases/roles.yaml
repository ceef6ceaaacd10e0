name: a new role with a list, and an attachment that depends on it
resource:
  type: aws:iam/role:Role
  name: app
  props: {managedPolicyArns: [read]}
related:
  - type: aws:iam/rolePolicyAttachment:RolePolicyAttachment
    name: logs
    props: {role: {fn::unknown: null}}
    options: {dependsOn: ["urn:pulumi:test::project::aws:iam/role:Role::app"]}
expect:
  findings: [{rule: one-owner, message: "it has `managedPolicyArns`, and `logs` attaches another policy to it"}]
---
name: an attachment that names the role
resource:
  type: aws:iam/role:Role
  name: app
  props: {name: app, managedPolicyArns: []}
related:
  - type: aws:iam/rolePolicyAttachment:RolePolicyAttachment
    name: logs
    props: {role: app}
expect:
  findings: [{rule: one-owner}]
---
name: an attachment to another role
resource:
  type: aws:iam/role:Role
  name: app
  props: {name: app, managedPolicyArns: [read]}
related:
  - type: aws:iam/rolePolicyAttachment:RolePolicyAttachment
    name: logs
    props: {role: other}
expect: {}
---
name: a role without a list
resource:
  type: aws:iam/role:Role
  name: app
  props: {name: app}
related:
  - type: aws:iam/rolePolicyAttachment:RolePolicyAttachment
    name: logs
    props: {role: app}
expect: {}
