apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: robot, namespace: shop}, automountServiceAccountToken: no}
  - {apiVersion: v1, kind: Secret, metadata: {name: key, annotations: null}, data: {key: aHVudGVyMg==}}
