name: languages
description: A chart patched by shared steps, from Python
runtime: python

config:
  kubernetes:renderYamlToDirectory: {value: rendered} # Remove this to deploy to a cluster.
