name: the mistake `raise` is explained
transform: raises
with: {mistake: raise}
resource: {type: "test:index:Thing", props: {name: web}}
expect: {error: "ValueError: boom (at pack.py:198)"}
---
name: the mistake `recursion` is explained
transform: raises
with: {mistake: recursion}
resource: {type: "test:index:Thing", props: {name: web}}
expect: {error: "RecursionError"}
---
name: the mistake `bool` is explained
transform: raises
with: {mistake: bool}
resource: {type: "test:index:Thing", props: {name: web}}
expect: {error: "neither true nor false"}
---
name: the mistake `format` is explained
transform: raises
with: {mistake: format}
resource: {type: "test:index:Thing", props: {name: web}}
expect: {error: "cannot be formatted"}
---
name: the mistake `compare` is explained
transform: raises
with: {mistake: compare}
resource: {type: "test:index:Thing", props: {name: web}}
expect: {error: "cannot be compared"}
---
name: the mistake `absent` is explained
transform: raises
with: {mistake: absent}
resource: {type: "test:index:Thing", props: {name: web}}
expect: {error: "cannot read `missing`: nothing is there"}
---
name: the mistake `type` is explained
transform: raises
with: {mistake: type}
resource: {type: "test:index:Thing", props: {name: web}}
expect: {error: "cannot read `name`: expected number, found text"}
---
name: the mistake `write` is explained
transform: raises
with: {mistake: write}
resource: {type: "test:index:Thing", props: {name: web}}
expect: {error: "cannot write a value of type `bytes`"}
---
name: the mistake `time` is explained
transform: raises
with: {mistake: time}
resource: {type: "test:index:Thing", props: {name: web}}
expect: {error: "a pack has no clock"}
---
name: the mistake `now` is explained
transform: raises
with: {mistake: now}
resource: {type: "test:index:Thing", props: {name: web}}
expect: {error: "a pack has no clock"}
---
name: the mistake `random` is explained
transform: raises
with: {mistake: random}
resource: {type: "test:index:Thing", props: {name: web}}
expect: {error: "a pack has no randomness"}
---
name: the mistake `uuid` is explained
transform: raises
with: {mistake: uuid}
resource: {type: "test:index:Thing", props: {name: web}}
expect: {error: "a pack has no randomness"}
---
name: the mistake `file` is explained
transform: raises
with: {mistake: file}
resource: {type: "test:index:Thing", props: {name: web}}
expect: {error: "a pack has no files"}
---
name: the mistake `import` is explained
transform: raises
with: {mistake: import}
resource: {type: "test:index:Thing", props: {name: web}}
expect: {error: "`csv` was not loaded when the pack was built"}
