config:
  config-types:quoted: [1, "2"]
  config-types:word: abc
  config-types:one: "1"
  config-types:letters: [a, b]
