name: languages
description: A chart patched by shared steps, from TypeScript
runtime: nodejs

config:
  kubernetes:renderYamlToDirectory: {value: rendered} # Remove this to deploy to a cluster.
