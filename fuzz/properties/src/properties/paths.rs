//! A path that inlay prints can be pasted into a step, and names the same place there.

use crate::model::value::{Path, Pattern};

pub fn check(text: &str) {
    if let Ok(pattern) = text.parse::<Pattern>() {
        assert_eq!(pattern.to_string().parse().as_ref(), Ok(&pattern));
    }
    let of_keys: Path = text.splitn(20, '|').collect();
    assert_eq!(of_keys.to_string().parse::<Pattern>().unwrap().exact(), Some(of_keys));
}
