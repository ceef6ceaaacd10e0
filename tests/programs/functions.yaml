name: functions
runtime: inlay
transforms: [{uses: patch-force}]
variables:
  parts: {fn::split: [",", "a,b,,c"]}
resources:
  map:
    type: kubernetes:core/v1:ConfigMap
    properties:
      metadata: {name: map}
      data:
        joined: {fn::join: ["-", [a, "", "${parts[3]}"]]}
        letters: {fn::toJSON: [{fn::split: ["", "añb"]}, "${parts}"]}
        selected: {fn::select: [1, "${parts}"]}
        json: {fn::toJSON: {z: [1, 2.5, 1.0e+21, 3000000, null, true], a: "<é&>\n\""}}
        encoded: {fn::toBase64: "héllo"}
        decoded: {fn::fromBase64: aMOpbGxv}
        file: {fn::readFile: ./values.yaml}
outputs:
  count: ${parts[3]}
