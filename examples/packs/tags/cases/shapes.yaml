name: adds to a map, where the resource's own value wins
with: {tags: {team: red, stack: prod}, required: [team]}
resource: {type: "aws:s3/bucket:Bucket", props: {tags: {team: blue}}}
expect: {props: {tags: {team: blue, stack: prod}}}
---
name: adds to a list, and has a group pass the tag on
with: {tags: {team: red, stack: prod}}
resource:
  type: aws:autoscaling/group:Group
  props: {tags: [{key: team, value: blue, propagateAtLaunch: false}]}
expect:
  props: {tags: [{key: team, value: blue, propagateAtLaunch: false}, {key: stack, value: prod, propagateAtLaunch: true}]}
---
name: takes Azure's keys in any letter case
with: {tags: {team: red}, required: [TEAM]}
resource: {type: "azure-native:storage:StorageAccount", props: {tags: {Team: blue}}}
expect: {}
---
name: adds to a secret map, which stays secret
with: {tags: {stack: prod}, required: [team]}
resource: {type: "aws:s3/bucket:Bucket", props: {tags: {fn::secret: {team: blue}}}}
expect: {props: {tags: {fn::secret: {team: blue, stack: prod}}}}
---
name: labels on Google Cloud, and leaves its network tags
with: {tags: {team: red}}
resource: {type: "gcp:compute/instance:Instance", props: {tags: [web]}}
expect: {props: {tags: [web], labels: {team: red}}}
---
name: finds what is missing, and what Google would refuse
with: {tags: {team: Red}, required: [owner]}
resource: {type: "gcp:storage/bucket:Bucket", props: {}}
expect:
  props: {labels: {team: Red}}
  findings: [{rule: invalid-tag, path: labels.team}, {rule: required-tag, path: labels}]
