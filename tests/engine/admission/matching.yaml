apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: plurals}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: ["networking.k8s.io"], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [networkpolicies]}
      - {apiGroups: ["farm.test"], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [geese]}
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: ["services/*", pods/status]}
  validations: [{expression: "false"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: excluded}
spec:
  matchConstraints:
    excludeResourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods], resourceNames: [plain]}
      - {apiGroups: ["apps"], apiVersions: [v1], operations: [CREATE, UPDATE], resources: ["*"]}
    resourceRules:
      - {apiGroups: ["", apps, batch, farm.test, networking.k8s.io, rbac.authorization.k8s.io], apiVersions: ["*"], operations: ["*"], resources: ["*"]}
  validations: [{expression: "false"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: cluster-wide}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: ["", apps, batch, farm.test, networking.k8s.io, rbac.authorization.k8s.io], apiVersions: ["*"], operations: ["*"], resources: ["*"], scope: Cluster}
  validations: [{expression: "false"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: by-labels}
spec:
  matchConstraints:
    objectSelector:
      matchLabels: {team: a}
      matchExpressions: [{key: exempt, operator: DoesNotExist}, {key: tier, operator: NotIn, values: [web]}]
    resourceRules:
      - {apiGroups: ["", apps, batch, farm.test, networking.k8s.io, rbac.authorization.k8s.io], apiVersions: ["*"], operations: ["*"], resources: ["*"], scope: Namespaced}
  validations: [{expression: "false"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: by-namespace}
spec:
  matchConstraints:
    namespaceSelector: {matchExpressions: [{key: stage, operator: In, values: [production]}]}
    resourceRules:
      - {apiGroups: ["", apps, batch, farm.test, networking.k8s.io, rbac.authorization.k8s.io], apiVersions: ["*"], operations: ["*"], resources: ["*"]}
  validations: [{expression: "false"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: by-binding}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}
      - {apiGroups: ["apps"], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments]}
  validations: [{expression: "false"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: in-lab}
spec:
  policyName: by-binding
  validationActions: [Warn]
  matchResources:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: lab}}
    resourceRules:
      - {apiGroups: ["apps"], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: exempt}
spec:
  policyName: by-binding
  validationActions: [Warn]
  matchResources: {objectSelector: {matchExpressions: [{key: exempt, operator: Exists}]}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: never-on-deletion}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [DELETE], resources: [pods]}
  validations: [{expression: "false"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: never-in-this-version}
spec:
  matchConstraints:
    matchPolicy: Exact
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1beta1], operations: [CREATE], resources: [deployments]}
  validations: [{expression: "false"}]
