name: platform
runtime: inlay
transforms:
  - uses: oci://registry.example.com/platform/steps:1
    verify: {key: ./cosign.pub}
    level: advisory
