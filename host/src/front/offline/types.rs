//! Short names of resource types.

use crate::base::diagnostic::Diagnostic;

/// Packages bridged from Terraform, in which `aws:s3:Bucket` is short for `aws:s3/bucket:Bucket`.
const BRIDGED: &str = "aws azure azuread gcp random tls cloudflare datadog digitalocean docker github gitlab \
                       postgresql mysql vault kafka hcloud linode okta auth0 snowflake";
/// Packages whose types are written as they are.
const NATIVE: &str = "kubernetes pulumi inlay command awsx eks aws-native azure-native google-native docker-build";

/// The type that `written` stands for, and whether that is sure. Pulumi looks it up in the provider's schema, which is not at hand.
pub(super) fn full_type(written: &str) -> Result<(String, bool), Diagnostic> {
    let (package, module, name) = match written.split(':').collect::<Vec<_>>()[..] {
        [package, name] => (package, "index", name),
        [package, module, name] => (package, module, name),
        _ => return Err(Diagnostic::new(format!("`{written}` is not a type")).hint("write `PACKAGE:MODULE:Type`")),
    };
    let listed = |packages: &str| packages.split_whitespace().any(|listed| listed == package);
    if !module.contains('/') && listed(BRIDGED) {
        let (first, rest) = name.split_at(name.ceil_char_boundary(1));
        return Ok((format!("{package}:{module}/{}{rest}:{name}", first.to_lowercase()), true));
    }
    Ok((format!("{package}:{module}:{name}"), module.contains('/') || listed(NATIVE)))
}
