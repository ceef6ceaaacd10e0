name: only the image is read of each container
transform: workloads
resource:
  type: kubernetes:core/v1:Pod
  props:
    spec:
      initContainers: [{image: busybox, env: {fn::secret: []}}]
      containers: [{image: "nginx:1", args: {fn::unknown: null}}, {image: {fn::unknown: null}}]
expect:
  findings:
    - {rule: pinned, path: "spec.initContainers[0].image", message: busybox has no tag}
    - {rule: pinned, path: "spec.containers[1].image", decided: false}
---
name: what is not a workload is left out
transform: workloads
resource: {type: "kubernetes:core/v1:ConfigMap"}
expect: {omitted: true}
---
name: the context
transform: context
resource: {type: "kubernetes:apps/v1:Deployment", name: web}
expect:
  notes: [{path: metadata, message: "kubernetes:apps/v1:Deployment web Deployment 0"}]
