apiVersion: v1
kind: Pod
metadata: {name: plain, namespace: lab}
spec:
  containers: [{name: app, image: "nginx:1.27"}]
---
apiVersion: v1
kind: Pod
metadata: {name: busy, namespace: shop, labels: {team: a, tier: web}, annotations: {}}
spec:
  hostNetwork: true
  hostPID: false
  tolerations: [{key: gpu, operator: Exists}]
  initContainers: [{name: wait, image: busybox, command: [], workingDir: ""}]
  containers:
    - name: app
      image: registry.test:5000/app
      args: [--old, --keep]
      env:
        - {name: MODE, value: fast}
        - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
        - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
      ports: [{containerPort: 8080}]
      resources: {limits: {cpu: 0.5, memory: 1024Mi, ephemeral-storage: 1.5Gi}, requests: {memory: "100000k"}}
      readinessProbe: {httpGet: {port: 8080}, initialDelaySeconds: 0, periodSeconds: 0}
      volumeMounts: [{name: settings, mountPath: /etc/app, readOnly: false}]
    - {name: proxy, image: "envoy:latest", securityContext: {privileged: true}, resources: {limits: {cpu: 2000m}}}
  volumes:
    - {name: settings, configMap: {name: settings}}
    - {name: keys, secret: {secretName: keys}}
    - {name: host, hostPath: {path: /var}}
    - {name: scratch}
---
apiVersion: v1
kind: Pod
metadata: {name: quiet, namespace: shop, labels: {exempt: "yes"}}
spec:
  automountServiceAccountToken: false
  serviceAccount: default
  tolerations: [{operator: Exists}]
  containers: [{name: app, image: "app@sha256:0000000000000000000000000000000000000000000000000000000000000000"}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, labels: {team: a}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "nginx:1.27"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: trial, namespace: lab}
spec:
  replicas: 3
  paused: false
  strategy: {type: Recreate}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {serviceAccountName: web, containers: [{name: web, image: nginx}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: store, namespace: shop}
spec:
  serviceName: store
  selector: {matchLabels: {app: store}}
  template:
    metadata: {labels: {app: store}}
    spec: {containers: [{name: store, image: "store:1"}]}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent, namespace: lab}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec: {containers: [{name: agent, image: "agent:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: once, namespace: lab}
spec:
  template:
    spec: {restartPolicy: Never, containers: [{name: once, image: "job:1"}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly, namespace: lab}
spec:
  schedule: "0 0 * * *"
  jobTemplate:
    spec:
      template:
        spec: {restartPolicy: Never, containers: [{name: nightly, image: "job:1"}]}
---
{apiVersion: v1, kind: Service, metadata: {name: inner, namespace: shop}, spec: {ports: [{port: 80}], sessionAffinity: ClientIP}}
---
{apiVersion: v1, kind: Service, metadata: {name: outer, namespace: lab}, spec: {type: LoadBalancer, ports: [{port: 80, targetPort: web}]}}
---
{apiVersion: v1, kind: Secret, metadata: {name: keys, namespace: shop}, stringData: {key: open}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: shop}, data: {mode: ""}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, namespace: shop}
spec: {accessModes: [ReadWriteOnce], storageClassName: "", resources: {requests: {storage: 2048Mi}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: fresh, labels: {stage: production}}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: fence, namespace: shop}
spec: {podSelector: {}, egress: [{ports: [{port: 53}]}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: readers}
roleRef: {kind: ClusterRole, name: view}
subjects: [{kind: Group, name: readers}, {kind: ServiceAccount, name: default, namespace: lab}]
---
{apiVersion: farm.test/v1, kind: Goose, metadata: {name: grey, namespace: lab}, spec: {friends: [{id: white}]}}
