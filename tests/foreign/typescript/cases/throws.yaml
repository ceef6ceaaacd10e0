name: an exception arrives with its line
transform: throws
with: {mistake: error}
resource: {type: "example:index:Thing"}
expect: {error: "no such tier (at pack.ts:192,"}
---
name: an output is not text
transform: throws
with: {mistake: text}
resource: {type: "example:index:Thing"}
expect: {error: "so it is not text"}
---
name: an output is not JSON
transform: throws
with: {mistake: json}
resource: {type: "example:index:Thing"}
expect: {error: "so it is not text"}
---
name: a value of the wrong shape is named
transform: throws
with: {mistake: shape}
resource: {type: "example:index:Thing"}
expect: {error: "cannot read `ports[0]`: expected a number, found text"}
---
name: NaN is not written as null
transform: throws
with: {mistake: nan}
resource: {type: "example:index:Thing"}
expect: {error: "cannot write NaN"}
---
name: there is no clock
transform: throws
with: {mistake: now}
resource: {type: "example:index:Thing"}
expect: {error: "`Date.now()` is not available"}
---
name: there is no current date
transform: throws
with: {mistake: date}
resource: {type: "example:index:Thing"}
expect: {error: "`new Date()` is not available"}
---
name: there is no randomness
transform: throws
with: {mistake: random}
resource: {type: "example:index:Thing"}
expect: {error: "`Math.random()` is not available"}
---
name: endless recursion has a message
transform: throws
with: {mistake: recursion}
resource: {type: "example:index:Thing"}
expect: {error: "too much recursion"}
---
name: an async transform is refused
transform: throws
with: {mistake: async}
resource: {type: "example:index:Thing"}
expect: {error: "cannot be async"}
---
name: a transform must return its edits
transform: throws
with: {mistake: nothing}
resource: {type: "example:index:Thing"}
expect: {error: "must return an `Outputs`"}
