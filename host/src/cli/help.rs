//! What `--help` says below the options.

pub(super) const INLAY: &str = "\
Examples:
  inlay install                          Let Pulumi find `runtime: inlay`
  inlay preview                          Show what the steps in ./Pulumi.yaml change
  helm template ./chart | inlay apply    Patch manifests with the steps in ./inlay.yaml
  inlay new team                         Start a pack of your own

Exit status: 0 done; 1 blocked by a finding, something unjudged, a failed pack or a failed test; 2 bad input or configuration.";

pub(super) const PREVIEW: &str = "\
Examples:
  inlay preview
  inlay preview infra --stack prod --config replicas=3
  INLAY_EXPLAIN='web*' inlay preview";

pub(super) const APPLY: &str = "\
Examples:
  inlay apply deployment.yaml service.yaml > patched.yaml
  helm template web ./chart | inlay apply -c steps.yaml | kubectl apply -f -
  helm install web ./chart --post-renderer inlay";

pub(super) const CHECK: &str = "\
Examples:
  helm template web ./chart | inlay check
  pulumi stack export | inlay check -c policy/PulumiPolicy.yaml --sarif
  pulumi stack export --show-secrets | inlay check -c policy --strict";

pub(super) const IMAGES: &str = "\
Examples:
  helm template web ./chart | inlay images
  inlay images . | while read source target; do crane copy $source $target; done";

pub(super) const PUSH: &str = "\
Examples:
  inlay push steps.yaml oci://registry.example.com/platform/steps:3.1
  inlay push team.wasm oci://registry.example.com/platform/team:1";

pub(super) const LOCK: &str = "\
Examples:
  inlay lock
  inlay lock --update policy
  inlay lock -c steps.yaml manifests.yaml";

pub(super) const CACHE: &str = "\
Examples:
  inlay cache
  inlay cache clear";

pub(super) const INSTALL: &str = "\
Examples:
  inlay install
  PULUMI_HOME=/opt/pulumi inlay install --helm-plugin

Run it again after an upgrade, or if the binary moves.";

pub(super) const NEW: &str = "\
Examples:
  inlay new team
  inlay new packs/team --language python";

pub(super) const BUILD: &str = "\
Examples:
  inlay build
  inlay build packs/team";

pub(super) const TEST: &str = "\
Examples:
  inlay test packs/team
  inlay test --update
  inlay test --pack team.wasm
  inlay test platform/steps.yaml
  inlay test --case 'keeps the limit' --case cases/web.yaml";

pub(super) const INSPECT: &str = "\
Examples:
  inlay inspect images
  inlay inspect packs/team/team.wasm --json
  inlay inspect platform/steps.yaml";

pub(super) const SCHEMA: &str = "\
Examples:
  inlay schema > inlay.schema.json

Then start Pulumi.yaml, PulumiPolicy.yaml or a file of steps with this line:
  # yaml-language-server: $schema=inlay.schema.json";

pub(super) const COMPLETIONS: &str = "\
Examples:
  source <(inlay completions bash)
  inlay completions zsh > ~/.zfunc/_inlay
  inlay completions fish > ~/.config/fish/completions/inlay.fish";
