name: one replica is too few
resource: {type: "kubernetes:apps/v1:Deployment", props: {spec: {replicas: 1}}}
expect: {findings: [{rule: redundant}]}
---
name: a stack can ask for less
with: {replicas: 1}
resource: {type: "kubernetes:apps/v1:Deployment", props: {spec: {}}}
expect: {findings: []}
