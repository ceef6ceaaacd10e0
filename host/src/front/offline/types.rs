//! The types of resources, which a program may write short and in any letter case.

use crate::base::diagnostic::Diagnostic;
use crate::kubernetes::built_in_kinds;
use crate::steps::TRANSFORMS_TYPE;

/// Packages bridged from Terraform, in which `aws:s3:Bucket` is short for `aws:s3/bucket:Bucket`.
const BRIDGED: &str = "aws azure azuread gcp random tls cloudflare datadog digitalocean docker github gitlab \
                       postgresql mysql vault kafka hcloud linode okta auth0 snowflake";
/// Packages whose types are written as they are.
const NATIVE: &str = "kubernetes pulumi inlay command awsx eks aws-native azure-native google-native docker-build";

pub(super) const STACK_REFERENCE: &str = "pulumi:pulumi:StackReference";

/// The types that mean something to inlay, apart from Kubernetes objects.
const KNOWN: [&str; 7] = [
    "kubernetes:helm.sh/v3:Release",
    "kubernetes:helm.sh/v4:Chart",
    "kubernetes:kustomize/v2:Directory",
    "kubernetes:yaml/v2:ConfigFile",
    "kubernetes:yaml/v2:ConfigGroup",
    STACK_REFERENCE,
    TRANSFORMS_TYPE,
];

/// The types that Pulumi YAML refuses, each with what takes its place.
const REFUSED: [(&str, &str); 6] = [
    ("kubernetes:apiextensions.k8s.io:CustomResource", "kubernetes:yaml/v2:ConfigGroup"),
    ("kubernetes:helm.sh/v2:Chart", "kubernetes:helm.sh/v4:Chart"),
    ("kubernetes:helm.sh/v3:Chart", "kubernetes:helm.sh/v4:Chart"),
    ("kubernetes:kustomize:Directory", "kubernetes:kustomize/v2:Directory"),
    ("kubernetes:yaml:ConfigFile", "kubernetes:yaml/v2:ConfigFile"),
    ("kubernetes:yaml:ConfigGroup", "kubernetes:yaml/v2:ConfigGroup"),
];

/// The type that `written` stands for, and whether that is sure. Pulumi looks it up in the provider's schema, which is not at hand.
pub(super) fn full_type(written: &str) -> Result<(String, bool), Diagnostic> {
    let (package, module, name) = match written.split(':').collect::<Vec<_>>()[..] {
        [package, name] => (package, "index", name),
        [package, module, name] => (package, module, name),
        _ => return Err(Diagnostic::new(format!("`{written}` is not a type")).hint("write `PACKAGE:MODULE:Type`")),
    };
    let full = format!("{package}:{module}:{name}");
    if let Some((_, other)) = REFUSED.iter().find(|(refused, _)| refused.eq_ignore_ascii_case(&full)) {
        return Err(Diagnostic::new(format!("Pulumi YAML does not support `{written}`")).hint(format!("use `{other}`")));
    }
    if let Some(known) = KNOWN.iter().find(|known| known.eq_ignore_ascii_case(&full)) {
        return Ok(((*known).to_owned(), true));
    }
    if package.eq_ignore_ascii_case("kubernetes")
        && let Some(object_type) = built_in_type(&module.to_ascii_lowercase(), name)
    {
        return Ok((object_type, true));
    }
    // Only the schema has the right letter case. A name that breaks the custom is most likely not in it.
    let (first, rest) = name.split_at(name.ceil_char_boundary(1));
    let (area, file) = module.split_once('/').map_or((module, None), |(area, file)| (area, Some(file)));
    let is_customary =
        package == "pulumi" || !(first.contains(char::is_lowercase) || area.contains(char::is_uppercase));
    let listed = |packages: &str| packages.split_whitespace().any(|listed| listed == package);
    if listed(BRIDGED) {
        let usual_file = format!("{}{rest}", first.to_lowercase());
        return Ok(match file {
            Some(file) => (full, is_customary && file == usual_file),
            None => (format!("{package}:{module}/{usual_file}:{name}"), is_customary),
        });
    }
    Ok((full, is_customary && (file.is_some() || listed(NATIVE))))
}

/// The type of a built-in Kubernetes object, or of its Patch or its List.
fn built_in_type(module: &str, name: &str) -> Option<String> {
    let (group, _) = module.split_once('/')?;
    let mut names = built_in_kinds(group).flat_map(|(kind, _)| ["", "Patch", "List"].map(|end| format!("{kind}{end}")));
    names.find(|known| known.eq_ignore_ascii_case(name)).map(|name| format!("kubernetes:{module}:{name}"))
}
