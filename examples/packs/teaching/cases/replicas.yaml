# `inlay test` runs each case, runs it again on its own result, and previews it with each value unknown in turn.
name: raises the replicas of the tier that is named
with: {tier: web, minimum: 3}
resource:
  type: kubernetes:apps/v1:Deployment
  props:
    metadata: {labels: {tier: web}}
    spec: {replicas: 1}
expect:
  props:
    metadata: {labels: {tier: web}}
    spec: {replicas: 3}
---
name: counts no replicas as one
with: {tier: web, minimum: 2}
resource:
  type: kubernetes:apps/v1:Deployment
  props:
    metadata: {labels: {tier: web}}
expect:
  props:
    metadata: {labels: {tier: web}}
    spec: {replicas: 2}
---
name: leaves enough replicas alone
with: {tier: web, minimum: 3}
resource:
  type: kubernetes:apps/v1:Deployment
  props:
    metadata: {labels: {tier: web}}
    spec: {replicas: 5}
expect: {}
---
name: leaves another tier alone
with: {tier: web, minimum: 3}
resource:
  type: kubernetes:apps/v1:Deployment
  props:
    metadata: {labels: {tier: batch}}
expect: {}
---
name: an unknown tier makes the replicas unknown
with: {tier: web, minimum: 3}
resource:
  type: kubernetes:apps/v1:Deployment
  props:
    metadata: {labels: {tier: {fn::unknown: null}}}
    spec: {replicas: 1}
expect:
  props:
    metadata: {labels: {tier: {fn::unknown: null}}}
    spec: {replicas: {fn::unknown: null}}
---
name: a secret tier makes the replicas secret
allow: [secrets]
with: {tier: web, minimum: 3}
resource:
  type: kubernetes:apps/v1:Deployment
  props:
    metadata: {labels: {tier: {fn::secret: web}}}
    spec: {replicas: 1}
expect:
  props:
    metadata: {labels: {tier: {fn::secret: web}}}
    spec: {replicas: {fn::secret: 3}}
---
name: reading a secret needs the grant
with: {tier: web, minimum: 3}
resource:
  type: kubernetes:apps/v1:Deployment
  props:
    metadata: {labels: {tier: {fn::secret: web}}}
expect:
  error: it reads a secret
