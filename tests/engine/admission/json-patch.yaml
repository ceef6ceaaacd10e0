apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: operations}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}
  reinvocationPolicy: Never
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          [JSONPatch{op: 'add', path: '/metadata/annotations', value: {'a': 'b'}},
          JSONPatch{op: 'copy', from: '/metadata/name', path: '/metadata/annotations/' + jsonpatch.escapeKey('x.test/name')},
          JSONPatch{op: 'move', from: '/metadata/annotations/a', path: '/metadata/annotations/c'},
          JSONPatch{op: 'replace', path: '/spec/containers/0/workingDir', value: '/srv'}]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: tested}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}
  reinvocationPolicy: Never
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          [JSONPatch{op: 'test', path: '/spec/containers/0/image', value: 'registry.test:5000/app'},
          JSONPatch{op: 'remove', path: '/spec/containers/0/args/0'},
          JSONPatch{op: 'add', path: '/spec/containers/0/args/-', value: '--new'}]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: beside-the-servers-items}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}
  reinvocationPolicy: Never
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          [JSONPatch{op: 'replace', path: '/spec/tolerations',
          value: object.spec.tolerations + [dyn({'key': 'spot', 'operator': 'Exists'})]}]
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          has(object.spec.volumes)
          ? [JSONPatch{op: 'add', path: '/spec/volumes/-', value: Object.spec.volumes{name: 'more', emptyDir: Object.spec.volumes.emptyDir{}}}]
          : []
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: below-a-default}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: ["apps"], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments]}
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}
  matchConditions: [{name: in-shop, expression: "request.namespace == 'shop'"}]
  reinvocationPolicy: Never
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          object.kind == 'Pod'
          ? [JSONPatch{op: 'add', path: '/spec/securityContext/runAsNonRoot', value: true}]
          : [JSONPatch{op: 'replace', path: '/spec/replicas', value: object.spec.replicas + 1}]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: with-params}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: ["apps"], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments]}
  paramKind: {apiVersion: v1, kind: ConfigMap}
  reinvocationPolicy: Never
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          [JSONPatch{op: 'add', path: '/spec/minReadySeconds', value: int(params.data.replicas)}]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: with-params}
spec:
  policyName: with-params
  paramRef: {name: strict, namespace: lab, parameterNotFoundAction: Deny}
