//! `testing::Case` shows a pack what the host would, and reports in the SDK's own types.

use inlay_sdk::testing::{Case, Finding, Note};
use inlay_sdk::{Kind, NoSettings, Output, Outputs, Pack, Resource, Result, Transform};
use serde_json::json;

const SECRET: &str = "kubernetes:core/v1:Secret";

fn pack_of(function: fn(&Resource, &NoSettings) -> Result<Outputs>) -> Pack {
    Pack::new("test", "1.0.0", vec![Transform::new("test", function).rule("short", "Names are short")])
}

fn measure_password(resource: &Resource, _: &NoSettings) -> Result<Outputs> {
    let password = resource.prop::<String>("data.password")?;
    Ok(Outputs::new().set("length", password.map(|password| password.len())))
}

#[test]
fn a_secrets_data_is_withheld_from_the_pack_and_marked_in_the_outcome() -> Result<()> {
    let pack = pack_of(|resource, _| {
        assert_eq!(resource.props().at("data.password").kind(), Kind::Withheld);
        assert_eq!(resource.props().at("stringData.user").kind(), Kind::Withheld);
        assert_eq!(resource.props().at("type").kind(), Kind::Text);
        Ok(Outputs::new())
    });
    let props = json!({"type": "Opaque", "data": {"password": "aGk="}, "stringData": {"user": "me"}});
    let outcome = Case::new(SECRET, props).run(&pack)?;

    let marked = json!({
        "type": "Opaque",
        "data": {"fn::secret": {"password": "aGk="}},
        "stringData": {"fn::secret": {"user": "me"}},
    });
    assert_eq!(outcome.props(), marked);
    assert_eq!(outcome.at("data.password"), json!({"fn::secret": "aGk="}));
    Ok(())
}

#[test]
fn reading_a_secrets_data_needs_the_grant_and_makes_edits_secret() -> Result<()> {
    let pack = pack_of(measure_password);
    let case = Case::new(SECRET, json!({"data": {"password": "aGk="}, "length": 0}));

    let refusal = case.run(&pack).expect_err("the step does not allow secrets").to_string();
    assert!(refusal.contains("secret"), "{refusal}");
    assert_eq!(case.allow_secrets().run(&pack)?.at("length"), json!({"fn::secret": 4}));
    Ok(())
}

#[test]
fn a_config_maps_data_is_not_secret() -> Result<()> {
    let case = Case::new("kubernetes:core/v1:ConfigMap", json!({"data": {"password": "aGk="}, "length": 0}));
    assert_eq!(case.run(&pack_of(measure_password))?.props(), json!({"data": {"password": "aGk="}, "length": 4}));
    Ok(())
}

#[test]
fn findings_and_notes_keep_all_their_fields() -> Result<()> {
    let pack = pack_of(|resource, _| {
        resource.violation("short", "name", "too long");
        resource.check("short", "alias", Output::unknown());
        resource.note("name", "seen");
        Ok(Outputs::new())
    });
    let outcome = Case::new("test:index:Thing", json!({})).run(&pack)?;

    let findings = [
        Finding { rule: "short".into(), path: "name".into(), message: "too long".into(), decided: true },
        Finding { rule: "short".into(), path: "alias".into(), message: "Names are short".into(), decided: false },
    ];
    assert_eq!(outcome.findings, findings);
    assert_eq!(outcome.notes, [Note { path: "name".into(), message: "seen".into() }]);
    Ok(())
}
