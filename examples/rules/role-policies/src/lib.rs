//! A role that lists its managed policies detaches any other, so it fights each attachment that names it.

use inlay_sdk::{Resource, Result, Severity, Value, matching, rule};

fn one_owner(role: &Resource) -> Result<Option<String>> {
    if role.prop::<Option<Vec<Value>>>("managedPolicyArns")?.get()?.is_none() {
        return Ok(None);
    }
    // A new role's name is unknown in a preview, but what depends on the role is not.
    let dependent = role.related_by("attachments", "dependencies", &role.urn()?)?.next().transpose()?;
    let attachment = match (dependent, role.prop::<Option<String>>("name")?) {
        (Some(attachment), _) => Some(attachment),
        (None, name) => match name.get()? {
            Some(name) => role.related_by("attachments", "object.role", &name)?.next().transpose()?,
            None => None,
        },
    };
    let Some(attachment) = attachment else { return Ok(None) };
    let name: String = attachment.get("name").read()?.get()?;
    Ok(Some(format!("it has `managedPolicyArns`, and `{name}` attaches another policy to it")))
}

inlay_sdk::pack!(
    "role-policies",
    [rule("one-owner", "A role's policies are listed on it or attached to it, and not both", one_owner)
        .types(["aws:iam*:Role"])
        .related("attachments", matching!({"type": "aws:iam*:RolePolicyAttachment"}))
        .severity(Severity::Medium)
        .remediation("Move the attachment's policy into `managedPolicyArns`")]
);
