name: annotates the object and not its pods
resource:
  type: kubernetes:apps/v1:Deployment
  props:
    metadata: {annotations: {a: b}}
    spec: {template: {metadata: {}}}
expect:
  props:
    metadata: {annotations: {a: b, pulumi.com/patchForce: "true"}}
    spec: {template: {metadata: {}}}
---
name: leaves a Secret's data as it is
resource:
  type: kubernetes:core/v1:Secret
  props:
    stringData: {key: value}
expect:
  props:
    stringData: {key: value}
    metadata: {annotations: {pulumi.com/patchForce: "true"}}
---
name: never touches a Chart
resource:
  type: kubernetes:helm.sh/v4:Chart
  props: {chart: ./chart}
expect: {}
