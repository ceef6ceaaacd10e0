name: secret tags are read, and not copied
allow: [read-secrets]
resource:
  type: aws:rds/instance:Instance
  props: {tags: {fn::secret: {stage: production}}}
expect:
  props: {tags: {fn::secret: {stage: production}}, storageEncrypted: {fn::secret: true}}
---
name: plain tags give a plain value
resource:
  type: aws:rds/instance:Instance
  props: {tags: {stage: production}, storageEncrypted: false}
expect:
  props: {tags: {stage: production}, storageEncrypted: true}
---
name: another stage is left alone
allow: [read-secrets]
resource:
  type: aws:rds/instance:Instance
  props: {tags: {fn::secret: {stage: test}}}
expect: {}
