name: leaves an object out
resource:
  type: kubernetes:batch/v1:Job
  props:
    metadata: {name: migrate}
expect:
  omitted: true
---
name: leaves a Secret out without reading it
resource:
  type: kubernetes:core/v1:Secret
  props:
    stringData: {key: value}
expect:
  omitted: true
---
name: never leaves a Chart out
resource:
  type: kubernetes:helm.sh/v4:Chart
  props: {chart: ./chart}
expect: {}
