name: arguments change their names, over Terraform's defaults
with:
  name: web
  chart: nginx
  repository: https://charts.example.com
  repository_ca_file: ca.pem
  repository_cert_file: cert.pem
  repository_key_file: key.pem
  repository_username: robot
  repository_password: sesame
  disable_crd_hooks: true
  max_history: 5
  description: null
  upgrade_install: false
resource: {type: "kubernetes:helm.sh/v3:Release", props: {timeout: 60}}
expect:
  props:
    name: web
    chart: nginx
    repositoryOpts:
      repo: https://charts.example.com
      caFile: ca.pem
      certFile: cert.pem
      keyFile: key.pem
      username: robot
      password: {fn::secret: sesame}
    disableCRDHooks: true
    maxHistory: 5
    namespace: default
    timeout: 60
    renderSubchartNotes: true
    skipAwait: false
---
name: an OCI repository joins the chart's name
with: {repository: "oci://registry.example.com/charts/"}
resource: {type: "kubernetes:helm.sh/v3:Release", props: {chart: web}}
expect:
  props:
    chart: oci://registry.example.com/charts/web
    namespace: default
    timeout: 300
    renderSubchartNotes: true
    skipAwait: false
---
name: a post-renderer as a block of version 2
with: {wait: false, postrender: [{binary_path: ./render}]}
resource: {type: "kubernetes:helm.sh/v3:Release"}
expect:
  props: {postrender: ./render, skipAwait: true, namespace: default, timeout: 300, renderSubchartNotes: true}
---
name: a post-renderer as an attribute of version 3
with: {wait: false, postrender: {binary_path: ./render, args: []}}
resource: {type: "kubernetes:helm.sh/v3:Release"}
expect:
  props: {postrender: ./render, skipAwait: true, namespace: default, timeout: 300, renderSubchartNotes: true}
---
name: a block's arguments are never joined to the command
with: {wait: false, postrender: [{binary_path: ./render, args: [--fast]}]}
resource: {type: "kubernetes:helm.sh/v3:Release"}
expect:
  props:
    postrender: {command: ./render, args: [--fast]}
    skipAwait: true
    namespace: default
    timeout: 300
    renderSubchartNotes: true
---
name: an attribute's arguments are never joined to the command
with: {wait: false, postrender: {binary_path: ./render, args: [--fast]}}
resource: {type: "kubernetes:helm.sh/v3:Release"}
expect:
  props:
    postrender: {command: ./render, args: [--fast]}
    skipAwait: true
    namespace: default
    timeout: 300
    renderSubchartNotes: true
---
name: what a Release cannot do is refused by name
with: {pass_credentials: true}
resource: {type: "kubernetes:helm.sh/v3:Release"}
expect: {error: "a Release has nothing like `pass_credentials`"}
---
name: so is what Terraform does not know
with: {skip_await: true}
resource: {type: "kubernetes:helm.sh/v3:Release"}
expect: {error: "unknown key `skip_await`"}
