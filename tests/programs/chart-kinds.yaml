name: chart-kinds
runtime: inlay
transforms: [{uses: patch-force, match: {under: kinds}}]
resources:
  kinds:
    type: kubernetes:helm.sh/v4:Chart
    properties: {chart: ./kinds}
    options: {protect: true}
