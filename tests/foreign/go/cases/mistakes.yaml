name: a panic arrives with its line
transform: mistakes
with: {mistake: panic}
resource: {type: "test:index:Thing", props: {name: web}}
expect: {error: "panic: boom (at pack.go:149)"}
---
name: what may be absent needs a pointer
transform: mistakes
with: {mistake: absent}
resource: {type: "test:index:Thing", props: {name: web}}
expect: {error: "cannot read `missing`: nothing is there"}
---
name: a value of another type is named
transform: mistakes
with: {mistake: type}
resource: {type: "test:index:Thing", props: {name: web}}
expect: {error: "cannot read `name`: expected number, found text"}
---
name: there are no files
transform: mistakes
with: {mistake: file}
resource: {type: "test:index:Thing", props: {name: web}}
expect: {error: "notes.txt"}
---
name: garbage beyond the limit on memory is collected
transform: mistakes
with: {mistake: garbage}
resource: {type: "test:index:Thing", props: {name: web}}
expect: {error: "no such mistake"}
