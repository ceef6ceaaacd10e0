//! Which items of an edited list are the old ones, so that each keeps its own comments.

use crate::model::value::{Data, Value};
use crate::yaml::same::same;

/// How far an item may have moved, beyond what the change in length explains.
const SLACK: usize = 4;
/// The most pairs of items that are compared. Beyond it, items are paired by position.
const MAX_COMPARISONS: usize = 1 << 20;
/// How deep to look when comparing two items.
const LIKENESS_DEPTH: usize = 3;

/// The positions of the old and the new items that belong together, in order.
pub(super) fn align(olds: &[Value], news: &[Value]) -> Vec<(usize, usize)> {
    let unchanged = |(old, new): &(&Value, &Value)| same(old, new);
    let start = olds.iter().zip(news).take_while(unchanged).count();
    let end = olds[start..].iter().rev().zip(news[start..].iter().rev()).take_while(unchanged).count();
    let (old_end, new_end) = (olds.len() - end, news.len() - end);
    let middle = best_pairs(&olds[start..old_end], &news[start..new_end]);
    let middle = middle.into_iter().map(|(old, new)| (start + old, start + new));
    (0..start).zip(0..start).chain(middle).chain((old_end..olds.len()).zip(new_end..)).collect()
}

#[derive(Clone, Copy)]
enum Step {
    Pair,
    Remove,
    Add,
}

/// A longest common subsequence weighted by likeness, searched in a band around the diagonal.
fn best_pairs(olds: &[Value], news: &[Value]) -> Vec<(usize, usize)> {
    let behind = olds.len().saturating_sub(news.len()) + SLACK;
    let width = olds.len().abs_diff(news.len()) + 2 * SLACK + 1;
    if olds.len().max(news.len()) < 2 || news.is_empty() || olds.len().saturating_mul(width) > MAX_COMPARISONS {
        return (0..olds.len()).zip(0..news.len()).collect();
    }
    let cell = |old: usize, new: usize| {
        let offset = (new + behind).checked_sub(old).filter(|offset| *offset < width)?;
        (old < olds.len() && new < news.len()).then_some(old * width + offset)
    };
    let mut best = vec![(0.0, Step::Pair); olds.len() * width];
    for old in (0..olds.len()).rev() {
        for new in (old.saturating_sub(behind)..old + width - behind).rev() {
            let Some(here) = cell(old, new) else { continue };
            let from = |old, new| cell(old, new).map_or(0.0, |cell| best[cell].0);
            let paired = (from(old + 1, new + 1) + worth(&olds[old], &news[new]), Step::Pair);
            let others = [(from(old + 1, new), Step::Remove), (from(old, new + 1), Step::Add)];
            best[here] = others.into_iter().fold(paired, |best, other| if other.0 > best.0 { other } else { best });
        }
    }
    let (mut old, mut new, mut pairs) = (0, 0, Vec::new());
    while let Some(here) = cell(old, new) {
        match best[here].1 {
            Step::Pair => {
                pairs.push((old, new));
                (old, new) = (old + 1, new + 1);
            }
            Step::Remove => old += 1,
            Step::Add => new += 1,
        }
    }
    pairs
}

/// Any pair is worth something, and a close match more than several loose ones.
fn worth(old: &Value, new: &Value) -> f64 {
    0.001 + likeness(old, new, LIKENESS_DEPTH).powi(8)
}

/// From 0 for nothing in common to 1 for the same.
fn likeness(old: &Value, new: &Value, depth: usize) -> f64 {
    let share = |alike: f64, count: usize| if count == 0 { 1.0 } else { alike / count as f64 };
    match (old.data(), new.data()) {
        _ if old.is(new) => 1.0,
        (Data::Map(_), Data::Map(_)) | (Data::List(_), Data::List(_)) if depth == 0 => 0.5,
        (Data::Map(olds), Data::Map(news)) => {
            let alike = olds.iter().filter_map(|(key, old)| Some(likeness(old, news.get(key)?, depth - 1)));
            share(alike.sum(), olds.len().max(news.len()))
        }
        (Data::List(olds), Data::List(news)) => {
            let alike = olds.iter().zip(news).map(|(old, new)| likeness(old, new, depth - 1));
            share(alike.sum(), olds.len().max(news.len()))
        }
        _ => f64::from(u8::from(same(old, new))),
    }
}
