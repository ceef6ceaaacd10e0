name: helm-release
description: A Release that is written with the arguments of Terraform's helm_release
runtime: yaml

config:
  password: {type: string, secret: true}

resources:
  # Stands in for an IAM role, so that the example needs no cloud account. Its id is unknown until it exists.
  role:
    type: kubernetes:core/v1:ConfigMap
    properties:
      metadata: {name: shop-role}

  arguments:
    type: inlay:index:Transforms
    properties:
      transforms:
        - uses: helm-release
          with:
            name: shop
            wait: false
            values:
              - |
                replicas: 2
                database: {host: db.example.com}
            set:
              - {name: replicas, value: 3}
              - {name: 'annotations.eks\.amazonaws\.com/role-arn', value: "arn:aws:iam::000000000000:role/${role.id}"}
            set_list:
              - {name: zones, value: [east, west]}
            set_sensitive:
              - {name: database.password, value: "${password}"}

  shop:
    type: kubernetes:helm.sh/v3:Release
    properties:
      chart: ./chart
    options:
      dependsOn: ["${arguments}"]
