name: a related resource is found by its key
transform: fenced
related: [{type: "test:index:Fence", name: a, props: {around: api}}, {type: "test:index:Fence", name: b, props: {around: web}}]
resource: {type: "test:index:Thing", name: web}
expect: {}
---
name: or by an item of its list
transform: fenced
related: [{type: "test:index:Fence", name: a, props: {around: [api, web]}}]
resource: {type: "test:index:Thing", name: web}
expect: {}
---
name: the others are all there
transform: fenced
related: [{type: "test:index:Fence", name: a, props: {around: api}}, {type: "test:index:Fence", name: b, props: {around: db}}, {type: "test:index:Thing", props: {around: web}}]
resource: {type: "test:index:Thing", name: web}
expect: {findings: [{rule: fenced, message: "not among a, b"}]}
---
name: one that may be the right one leaves the rule undecided
transform: fenced
related: [{type: "test:index:Fence", name: a, props: {around: {fn::unknown: null}}}]
resource: {type: "test:index:Thing", name: web}
expect: {findings: [{rule: fenced, decided: false}]}
---
name: unless another is
transform: fenced
related: [{type: "test:index:Fence", name: a, props: {around: {fn::unknown: null}}}, {type: "test:index:Fence", name: b, props: {around: web}}]
resource: {type: "test:index:Thing", name: web}
expect: {}
---
name: a secret key takes the grant
transform: fenced
related: [{type: "test:index:Fence", name: a, props: {around: {fn::secret: web}}}]
resource: {type: "test:index:Thing", name: web}
expect: {error: it reads a secret}
---
name: the URN, the provider, the stack's tags and the outputs
transform: facts
allow: [provider]
stack: {tags: {team: blue}}
resource: {type: "test:index:Thing", provider: {region: north}, outputs: {id: i-1}}
expect: {findings: [{rule: facts, message: "urn:pulumi:test::project::test:index:Thing::example north blue i-1"}]}
---
name: the provider's inputs take a grant
transform: facts
stack: {tags: {team: blue}}
resource: {type: "test:index:Thing", provider: {region: north}, outputs: {id: i-1}}
expect: {unjudged: [{reason: provider-not-readable}]}
---
name: what a way in lacks leaves the rule unjudged
transform: facts
allow: [provider]
resource: {type: "test:index:Thing", provider: {region: north}, outputs: {id: i-1}}
expect: {unjudged: [{reason: fact-not-known}]}
