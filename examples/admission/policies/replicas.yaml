apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: two-replicas
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments]}
  validations:
    - expression: object.spec.replicas >= 2
      messageExpression: >-
        'a Deployment in production needs 2 replicas, and ' + object.metadata.name + ' has ' + string(object.spec.replicas)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: two-replicas-in-production
spec:
  policyName: two-replicas
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchLabels: {stage: production}
