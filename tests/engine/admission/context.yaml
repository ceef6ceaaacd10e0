# What the server has before any policy, and inlay reads beside each set.
{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {stage: production}, annotations: {owner: sales}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: lab}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: limits, namespace: shop, labels: {limits: a}}, data: {replicas: "2"}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: limits, namespace: lab, labels: {limits: b}}, data: {replicas: "0"}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: strict, namespace: lab, labels: {limits: c}}, data: {replicas: "9"}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: geese.farm.test}
spec:
  group: farm.test
  scope: Namespaced
  names: {kind: Goose, plural: geese}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                legs: {type: integer, default: 2}
                songs: {type: array, items: {type: string}}
                friends:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [id]
                  items: {type: object, required: [id], properties: {id: {type: string}, near: {type: boolean}}}
