name: merge sets a variable by name, and fill keeps the container's own
with:
  merge: {"$pod.containers[*].env": [{name: MODE, value: safe}, {name: ZONE, value: a}]}
  fill: {"$pod.containers[*].env": [{name: LEVEL, value: info}, {name: TOKEN, value: none}]}
resource:
  type: kubernetes:core/v1:Pod
  props:
    spec:
      containers:
        - name: web
          env:
            - {name: MODE, valueFrom: {configMapKeyRef: {name: web, key: mode}}}
            - {name: TOKEN, valueFrom: {secretKeyRef: {name: web, key: token}}}
        - {name: side}
expect:
  props:
    spec:
      containers:
        - name: web
          env:
            - {name: MODE, value: safe}
            - {name: TOKEN, valueFrom: {secretKeyRef: {name: web, key: token}}}
            - {name: ZONE, value: a}
            - {name: LEVEL, value: info}
        - name: side
          env: [{name: MODE, value: safe}, {name: ZONE, value: a}, {name: LEVEL, value: info}, {name: TOKEN, value: none}]
---
name: a port goes by its number and its protocol, in a custom workload too
with:
  merge:
    $pod.containers:
      - {name: dns, ports: [{containerPort: 53, protocol: TCP, name: tcp}, {containerPort: 54, name: udp}]}
resource:
  type: kubernetes:argoproj.io/v1alpha1:Rollout
  props:
    spec:
      template:
        spec:
          containers: [{name: dns, ports: [{containerPort: 53, protocol: UDP, name: udp}, {containerPort: 53}]}]
expect:
  props:
    spec:
      template:
        spec:
          containers:
            - name: dns
              ports:
                - {containerPort: 53, protocol: UDP, name: udp}
                - {containerPort: 53, protocol: TCP, name: tcp}
                - {containerPort: 54, name: udp}
---
name: lists without a key, and nulls
with:
  merge:
    metadata: {finalizers: [b, a], labels: {old: null, never: null}}
    $pod: {tolerations: [{key: a}, {key: b}], containers: [{name: web, args: [--new]}]}
  fill:
    $pod.containers: [{name: web, command: [sh, -c]}]
resource:
  type: kubernetes:core/v1:Pod
  props:
    metadata: {finalizers: [a], labels: {old: x, kept: x}}
    spec: {tolerations: [{key: b}, {key: c}], containers: [{name: web, command: [run], args: [--old]}]}
expect:
  props:
    metadata: {finalizers: [a, b], labels: {kept: x}}
    spec: {tolerations: [{key: b}, {key: c}, {key: a}], containers: [{name: web, command: [run], args: [--new]}]}
---
name: any other list goes by name, unless the step gives a name twice
with:
  merge: {rules: [{name: a, port: 2}, {name: b, port: 3}, {name: b, port: 4}]}
resource:
  type: example:index:Firewall
  props: {rules: [{name: a, port: 1, open: true}, {name: b, port: 3}]}
expect:
  props: {rules: [{name: a, port: 2, open: true}, {name: b, port: 3}, {name: b, port: 4}]}
---
name: an item that lacks its key is added, with a note
with:
  merge: {spec.ports: [{name: http, targetPort: 8080}]}
resource:
  type: kubernetes:core/v1:Service
  props: {spec: {ports: [{name: http, port: 80}]}}
expect:
  props: {spec: {ports: [{name: http, port: 80}, {name: http, targetPort: 8080}]}}
  notes: [{path: spec.ports, message: "an item has no `port`, so it is added and not merged"}]
---
name: a map does not merge into a list
with:
  fill: {spec: {ports: {port: 80}}}
resource:
  type: kubernetes:core/v1:Service
  props: {spec: {ports: []}}
expect:
  error: "`spec.ports` is a list, not a map"
---
name: each setting sees the ones before it
with:
  append: {list: [{name: last}]}
  prepend: {list: [{name: first}]}
  ensure: {list: [{name: ensured}]}
  fill: {list: [{name: a, by: fill}], map: {a: fill, b: fill, c: fill}}
  defaults: {map.a: defaults, map.b: defaults}
  merge: {list: [{name: a, by: merge}], map: {a: merge}}
  props: {list: [{name: a, by: props, kept: true}]}
  remove: [map]
resource:
  type: example:index:Thing
  props: {map: {b: own}}
expect:
  props:
    list: [{name: first}, {name: a, by: merge, kept: true}, {name: ensured}, {name: last}]
    map: {a: merge, b: defaults, c: fill}
---
name: items are added together, unless they are there in a row
with:
  prepend: {$pod.initContainers: [{name: first}]}
  append: {"$pod.containers[*].args": [--port, 80]}
resource:
  type: kubernetes:core/v1:Pod
  props:
    spec:
      initContainers: [{name: own}]
      containers: [{name: a, args: [--port, "81", --admin, "80"]}, {name: b, args: [--port, "80", -v]}]
expect:
  props:
    spec:
      initContainers: [{name: first}, {name: own}]
      containers: [{name: a, args: [--port, "81", --admin, "80", --port, "80"]}, {name: b, args: [--port, "80", -v]}]
  notes: [{path: "spec.containers[0].args[5]"}]
---
name: ensure notes a second item with one key
with:
  ensure: {"$pod.containers[*].volumeMounts": [{name: new, mountPath: /data}]}
resource:
  type: kubernetes:core/v1:Pod
  props:
    spec:
      containers: [{volumeMounts: [{name: old, mountPath: /data}]}, {volumeMounts: [{name: new, mountPath: /other}]}]
expect:
  props:
    spec:
      containers:
        - volumeMounts: [{name: old, mountPath: /data}, {name: new, mountPath: /data}]
        - volumeMounts: [{name: new, mountPath: /other}, {name: new, mountPath: /data}]
  notes:
    - path: spec.containers[0].volumeMounts
      message: two items now have the same `mountPath`; `merge` would change the one that was there
---
name: only an unknown key makes the list unknown
with:
  merge: {byKey: [{name: a, value: 2}], byValue: [{name: a, value: 2}]}
resource:
  type: example:index:Thing
  props:
    byKey: [{name: {fn::unknown: null}}]
    byValue: [{name: a, value: {fn::unknown: null}}, {name: b, value: {fn::unknown: null}}]
expect:
  props:
    byKey: {fn::unknown: null}
    byValue: [{name: a, value: 2}, {name: b, value: {fn::unknown: null}}]
---
name: only a secret key makes the list secret
with:
  merge:
    byKey: [{name: a, value: 2}]
    byValue: [{name: a, value: 2}, {name: b, value: {fn::secret: 3}}]
    inside: {b: 2}
    from: {fn::secret: {b: 2}}
resource:
  type: example:index:Thing
  props:
    byKey: [{name: {fn::secret: b}}]
    byValue: [{name: a, value: {fn::secret: 1}}]
    inside: {fn::secret: {a: 1}}
    from: {a: 1}
expect:
  props:
    byKey: {fn::secret: [{name: {fn::secret: b}}, {name: a, value: 2}]}
    byValue: [{name: a, value: {fn::secret: 2}}, {name: b, value: {fn::secret: 3}}]
    inside: {fn::secret: {a: 1, b: 2}}
    from: {fn::secret: {a: 1, b: 2}}
---
name: merges reach every container
with:
  merge: {$containers.env: [{name: A, value: new}]}
resource:
  type: kubernetes:core/v1:Pod
  props:
    spec: {initContainers: [{name: a}], containers: [{name: b, env: [{name: A, valueFrom: {fieldRef: {}}}]}]}
expect:
  props:
    spec:
      initContainers: [{name: a, env: [{name: A, value: new}]}]
      containers: [{name: b, env: [{name: A, value: new}]}]
---
name: in an embedded file items go by name
with:
  merge: {data.app.$yaml: {jobs: [{name: a, every: 2}]}}
  append: {data.app.$yaml.jobs: [{name: b, every: 3}]}
resource:
  type: kubernetes:core/v1:ConfigMap
  props: {data: {app: "# kept\njobs:\n- name: a\n  every: 1\n- name: b\n"}}
expect:
  props: {data: {app: "# kept\njobs:\n- name: a\n  every: 2\n- name: b\n- name: b\n  every: 3\n"}}
  notes: [{path: data.app}]
