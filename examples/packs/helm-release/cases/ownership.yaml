name: take_ownership becomes the Release's own input
with: {take_ownership: true}
resource:
  type: kubernetes:helm.sh/v3:Release
  props: {chart: web, namespace: shop, timeout: 60, renderSubchartNotes: false, skipAwait: true}
expect:
  props: {chart: web, namespace: shop, timeout: 60, renderSubchartNotes: false, skipAwait: true, takeOwnership: true}
