//! Any text can be escaped, and a reference that a message shows is the one that was written.

use crate::base::budget::Budget;
use crate::host::steps::interpolation::{NoScope, Template};

pub fn check(text: &str) {
    let escaped = Template::parse(&text.replace('$', "$$")).unwrap();
    assert_eq!(escaped.evaluate(&NoScope, &Budget::for_steps()).unwrap().as_text(), Some(text));

    let Ok(template) = Template::parse(text) else { return assert!(text.contains("${")) };
    for reference in template.references() {
        let shown = Template::parse(&reference.to_string()).unwrap_or_else(|error| panic!("{reference}: {error}"));
        assert_eq!(shown.references().collect::<Vec<_>>(), [reference]);
    }
}
