//! Taking turns, so that a machine's changing load falls on every contender alike.

use anyhow::Result;

/// What each of `N` contenders gave in `rounds` turns. Who goes first moves on by one each round.
pub fn interleave<const N: usize, T>(rounds: usize, mut turn: impl FnMut(usize) -> Result<T>) -> Result<[Vec<T>; N]> {
    let mut results = std::array::from_fn(|_| Vec::with_capacity(rounds));
    for round in 0..rounds {
        for contender in (0..N).map(|place| (place + round) % N) {
            results[contender].push(turn(contender)?);
        }
    }
    Ok(results)
}

/// The middle sample, or the mean of the middle two.
pub fn median(samples: impl IntoIterator<Item = f64>) -> f64 {
    let mut sorted: Vec<_> = samples.into_iter().collect();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_contender_goes_first_in_turn() {
        let mut clock = 0..;
        let turns = interleave::<2, _>(3, |_| Ok(clock.next().unwrap())).unwrap();
        assert_eq!(turns, [vec![0, 3, 4], vec![1, 2, 5]]);
    }

    #[test]
    fn the_median_ignores_an_outlier() {
        assert_eq!(median([3.0, 900.0, 1.0]), 3.0);
        assert_eq!(median([4.0, 900.0, 1.0, 2.0]), 3.0);
    }
}
