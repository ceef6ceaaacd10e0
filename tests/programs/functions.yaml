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
        lengths: {fn::toJSON: [{fn::length: "${parts}"}, {fn::length: {a: b}}, {fn::length: "añb"}]}
        single: {fn::singleOrNone: [only]}
        sha1: {fn::sha1: "héllo"}
        fileEncoded: {fn::filebase64: ./values.yaml}
        fileDigest: {fn::filebase64sha256: ./values.yaml}
        plain: {fn::unsecret: {fn::secret: open}}
outputs:
  count: ${parts[3]}
