name: a provider in an allowed region
allow: [provider]
with: {regions: [eu-west-1]}
resource:
  type: aws:s3/bucket:Bucket
  provider: {region: eu-west-1}
expect: {}
---
name: a provider elsewhere
allow: [provider]
with: {regions: [eu-west-1]}
resource:
  type: aws:s3/bucket:Bucket
  provider: {region: us-east-1}
expect: {findings: [{rule: allowed-region, message: it is in us-east-1}]}
---
name: the bucket's own region wins
allow: [provider]
with: {regions: [eu-west-1]}
resource:
  type: aws:s3/bucket:Bucket
  props: {region: us-east-1}
  provider: {region: eu-west-1}
expect: {findings: [{rule: allowed-region}]}
---
name: a region from the environment cannot be seen, so it does not pass
allow: [provider]
with: {regions: [eu-west-1]}
resource:
  type: aws:s3/bucket:Bucket
  provider: {}
expect: {findings: [{rule: allowed-region}]}
