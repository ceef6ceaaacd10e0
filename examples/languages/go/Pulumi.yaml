name: languages
description: A chart patched by shared steps, from Go
runtime: go

config:
  kubernetes:renderYamlToDirectory: {value: rendered} # Remove this to deploy to a cluster.
