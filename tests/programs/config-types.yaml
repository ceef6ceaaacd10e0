name: config-types
runtime: inlay
pulumi: {requiredVersion: "${range}"}
config:
  quoted: {type: array, items: {type: integer}}
configuration:
  range: {default: ">= 3.200.0 <4.x"}
  whole: {type: Int, default: 2}
  # What is set under a declaration's own name is not checked.
  word: {type: number}
  flag: {type: boolean, name: one}
  count: {type: number, name: one}
  text: {type: string, name: one}
  names: {type: List<String>, name: letters}
outputs:
  all: ["${quoted}", "${whole}", "${word}", "${flag}", "${count}", "${text}", "${names}"]
