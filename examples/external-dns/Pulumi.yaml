name: external-dns
description: Another resource's output on a chart's ServiceAccount, without hiding the chart from the preview
runtime: yaml

resources:
  # Stands in for an IAM role, so that the example needs no cloud account. Its id is unknown until it exists.
  role:
    type: kubernetes:core/v1:ConfigMap
    properties:
      metadata: {name: dns-role}

  patches:
    type: inlay:index:Transforms
    properties:
      transforms:
        - uses: set
          match: {kind: ServiceAccount}
          with:
            props:
              metadata.annotations["eks.amazonaws.com/role-arn"]: arn:aws:iam::000000000000:role/${role.id}

  external-dns:
    type: kubernetes:helm.sh/v4:Chart
    properties:
      chart: ./chart
      skipAwait: true
    options:
      dependsOn: ["${patches}"]
