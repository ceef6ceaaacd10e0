//! `docs/recipes.md`, each of whose steps must do what the page shows.

use crate::support::{folder, tools};

/// One side of a `diff` block.
fn side(diff: &str, sign: char) -> String {
    diff.lines().filter_map(|line| line.strip_prefix([' ', sign])).map(|line| format!("{line}\n")).collect()
}

#[test]
fn every_recipe_does_what_the_page_shows() {
    let page = std::fs::read_to_string(tools::root().join("docs/recipes.md")).unwrap();
    let recipes: Vec<_> = page.split("\n## ").skip(1).collect();
    assert_eq!(recipes.len(), 10);
    for recipe in recipes {
        let blocks: Vec<_> = recipe.split("```").skip(1).step_by(2).map(|it| it.split_once('\n').unwrap()).collect();
        let stack = folder(&[("inlay.yaml", &format!("transforms:\n{}", blocks[0].1))]);
        match blocks[1..] {
            [("diff", diff)] => {
                stack.write("in.yaml", side(diff, '-')).unwrap();
                assert_eq!(stack.inlay(&["apply", "--strict", "in.yaml"]).succeeds().stdout, side(diff, '+'));
                // As a case, it is also checked to be idempotent and to preview truly.
                stack.write("cases/in.yaml", side(diff, '-')).unwrap();
                stack.inlay(&["test", "--update"]).succeeds();
            }
            [("diff", object), ("text", finding)] => {
                stack.write("in.yaml", side(object, '-')).unwrap();
                let run = stack.inlay(&["check", "in.yaml"]);
                assert!(run.code == 1 && run.stdout.contains(finding.trim()), "{}", run.text());
            }
            [("yaml", cases)] => {
                stack.write("cases/all.yaml", cases).unwrap();
                stack.inlay(&["test"]).succeeds();
            }
            _ => panic!("nothing shows what this does: {recipe}"),
        }
    }
}
