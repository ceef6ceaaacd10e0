# Parameters:
#   registry  the registry that mirrors Docker Hub
#   replicas  how many pods each Deployment runs
transforms:
  - uses: patch-force
  - uses: images
    with:
      mirror:
        docker.io: ${registry}/hub
  - uses: set
    match: {kind: Deployment}
    with:
      props:
        spec.replicas: ${replicas}
