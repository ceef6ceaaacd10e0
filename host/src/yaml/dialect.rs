//! The two readings of YAML.

/// Whose reading of YAML to follow. They differ in scalars, keys and merges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// `sigs.k8s.io/yaml`: a bare `yes` or `off` is a boolean, and of two entries with one key the
    /// later wins, also when a merge key brings it in.
    Kubernetes,
    /// go-yaml v3: `yes` and `off` are text, a duplicate key is an error, and merged entries give
    /// way to written ones.
    Pulumi,
}
