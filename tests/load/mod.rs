//! Many resources, many at once, and a large one: nothing is lost or reordered, and memory stays flat.

mod apply;
mod plugins;
mod squares;

const FEW: usize = 1_000;
const MANY: usize = 10_000;
/// The text in the one large object, in bytes.
const LARGE: usize = 20 << 20;

/// At least `bytes` of text that only resource number `index` has.
fn ballast(index: usize, bytes: usize) -> String {
    format!("x{index:07}").repeat(bytes.div_ceil(8))
}
