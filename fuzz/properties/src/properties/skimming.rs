//! Leaving a `spec` unparsed, or collections folded, changes nothing that anyone can see.

use crate::model::value::{Data, Value};
use crate::yaml::stream::{join, split};

/// `text` is what follows `spec:`.
pub fn check(text: &str) {
    let text = format!("kind: A\nspec:\n{text}");
    for chunk in split("in", &text) {
        let (skimmed, whole) = (chunk.parse_sparing_from(0, 0), chunk.parse_whole());
        assert_eq!(skimmed.as_ref().err().map(ToString::to_string), whole.as_ref().err().map(ToString::to_string));
        let (Ok(skimmed), Ok(whole)) = (skimmed, whole) else { continue };
        assert_eq!(skimmed.value(), whole.value());
        assert_eq!(skimmed.locate(&[]).to_string(), whole.locate(&[]).to_string());
        let Some(mut edited) = skimmed.value().cloned() else { continue };
        if let Data::Map(entries) = edited.data_mut() {
            entries.retain(|key, _| key != "status");
            entries.extend([("kind".to_owned(), Value::from("B")), ("last".to_owned(), "a\n".into())]);
        }
        let Ok(rewritten) = skimmed.rewrite(&edited) else {
            assert!(whole.rewrite(&edited).is_err());
            continue;
        };
        assert_eq!(split("out", &rewritten)[0].parse_whole().unwrap().value(), Some(&edited));
        let (parts, next) = (skimmed.rewrite_in_parts(&edited).unwrap(), || vec!["{}".into()]);
        assert_eq!(join(vec![parts, next()]).concat(), join(vec![vec![rewritten], next()]).concat());
    }
}
