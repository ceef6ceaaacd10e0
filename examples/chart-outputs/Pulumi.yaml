name: chart-outputs
description: A chart with an unknown value and a secret one, previewed in full and stored without the secret
runtime: inlay

transforms:
  - uses: chart-outputs

config:
  password: {type: string, secret: true}

resources:
  # Stands in for an IAM role, so that the example needs no cloud account. Its id is unknown until it exists.
  role:
    type: kubernetes:core/v1:ConfigMap
    properties:
      data: {version: one}

  worker:
    type: kubernetes:helm.sh/v4:Chart
    properties:
      chart: ./chart
      skipAwait: true
      values:
        serviceAccount:
          annotations:
            eks.amazonaws.com/role-arn: arn:aws:iam::000000000000:role/${role.id}
        password: ${password}
