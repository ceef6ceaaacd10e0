name: printing, tracebacks and imports inside a function work
transform: library
resource: {type: "test:index:Thing"}
expect:
  props: {results: ["aGk=", a%20b, day 29, 0, true]}
---
name: a setting is the first of its types that fits
transform: unions
with: {surge: 25%}
resource: {type: "test:index:Thing"}
expect:
  props: {surge: 25%, other: 1}
