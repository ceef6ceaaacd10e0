name: interpolation
runtime: inlay
transforms: [{uses: patch-force}]
variables:
  late: "${early.list[1]}"
  early: {list: [a, b], "dotted.key": c, small: 0.00001, large: 1234567, half: 0.5}
  key: computed
resources:
  map:
    type: kubernetes:core/v1:ConfigMap
    properties:
      metadata: {name: map}
      data:
        escapes: "$${kept} $$ $1 a$ $$${late}"
        access: '${late} ${early["dotted.key"]} ${early.list[0]}'
        numbers: "${early.small} ${early.large} ${early.half}"
        containers: "is ${early.list}"
        ${key}: key
        place: "${pulumi.organization} ${pulumi.cwd} ${pulumi.rootDirectory}"
