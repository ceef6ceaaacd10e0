requires: ">=0.1"
parameters:
  replicas:
    description: the fewest replicas that a Deployment may have
    default: 2
transforms:
  - uses: require
    name: redundant
    match: {kind: Deployment}
    vars: {fewest: "${replicas}"}
    with:
      that: object.spec.?replicas.orValue(1) >= vars.fewest
      message: it must survive the loss of a node
