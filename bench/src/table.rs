//! How figures are printed.

/// Starts the figures of one measure.
pub fn heading(text: impl std::fmt::Display) {
    println!("\n{text}");
}

/// One contender's figures.
pub fn row(name: &str, figures: &[String]) {
    println!("  {name:<28}{}", figures.iter().map(|figure| format!("{figure:>12}")).collect::<String>());
}

/// A ratio that should be `aim` or more.
pub fn at_least(what: &str, ratio: f64, aim: f64) {
    println!("  => {ratio:.1} {what} (aim: at least {aim}): {}", verdict(ratio >= aim));
}

/// A ratio that should be `aim` or less.
pub fn at_most(what: &str, ratio: f64, aim: f64) {
    println!("  => {ratio:.2} {what} (aim: at most {aim}): {}", verdict(ratio <= aim));
}

fn verdict(is_met: bool) -> &'static str {
    if is_met { "met" } else { "MISSED" }
}

/// A time, in the unit that suits it.
pub fn time(seconds: f64) -> String {
    match seconds {
        ..0.001 => format!("{:.0} µs", seconds * 1e6),
        ..0.01 => format!("{:.2} ms", seconds * 1e3),
        ..1.0 => format!("{:.1} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}

/// A size, in powers of ten.
pub fn size(bytes: f64) -> String {
    if bytes < 1e6 { format!("{:.0} KB", bytes / 1e3) } else { format!("{:.1} MB", bytes / 1e6) }
}
