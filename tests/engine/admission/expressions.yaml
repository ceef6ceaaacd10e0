apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: conditions}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}
  matchConditions:
    - {name: fails-for-some, expression: "object.metadata.labels.team == 'a'"}
    - {name: not-plain, expression: "object.metadata.name != 'plain'"}
  validations: [{expression: "false"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: variables}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}
  variables:
    - {name: all, expression: "object.spec.containers + object.spec.?initContainers.orValue([])"}
    - {name: pulled, expression: "variables.all.filter(c, c.imagePullPolicy == 'Always').map(c, c.name)"}
    - {name: broken, expression: object.spec.nothing}
  validations:
    - expression: size(variables.pulled) == 0 && has(variables.all)
      messageExpression: "'always pulled: ' + variables.pulled.join(', ')"
    - expression: "!has(object.spec.hostNetwork) || variables.broken == 1"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: messages}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: ["apps"], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments]}
  validations:
    - {expression: object.spec.replicas > 1, message: "  plain  ", messageExpression: string(object.nothing)}
    - {expression: "object.spec.strategy.type == 'Recreate'", message: one line, messageExpression: "'a\\nb'"}
    - {expression: " object.spec.replicas < 3 "}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: never-since-ignored}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}
  failurePolicy: Ignore
  validations: [{expression: "object.nothing == 1"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: annotated}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: ["apps"], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments]}
  validations: [{expression: "has(object.metadata.labels)"}]
  auditAnnotations: [{key: name, valueExpression: "string(object.metadata.name)"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: namespace-object}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [namespaces]}
  validations:
    - expression: namespaceObject == null || !has(namespaceObject.metadata.annotations)
      messageExpression: "'owned by ' + namespaceObject.metadata.annotations.owner"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: request}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [secrets, namespaces]}
      - {apiGroups: ["farm.test"], apiVersions: [v1], operations: [CREATE], resources: [geese]}
  validations:
    - expression: oldObject != null
      messageExpression: "[request.operation, request.resource.resource, request.kind.group, request.namespace, request.name].join(' ')"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: defaults}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}
      - {apiGroups: ["farm.test"], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [geese]}
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [secrets]}
  validations:
    - {expression: "object.?spec.legs.orValue(0) != 2", message: two legs}
    - {expression: "object.?data.key.orValue('') != 'b3Blbg=='", message: encoded}
    - {expression: "!has(object.spec) || !has(object.spec.volumes)", message: has volumes}
    - {expression: "object.?spec.containers[0].resources.requests.cpu.orValue('') != '500m'", message: respelt}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: several-lines}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}
  validations:
    - expression: |
        // No Pod has this label, so the expression fails.
        object.metadata.labels.absent
          == 'a'
      message: it has another value
