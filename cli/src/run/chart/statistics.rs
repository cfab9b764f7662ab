//! The figures of a chart. A NaN is a seed that has no value, and is left out.

/// The 5th, 25th, 50th, 75th and 95th percentiles, interpolated between neighbours.
pub fn percentiles(values: &[f64]) -> Option<[f64; 5]> {
    let mut sorted = Vec::from_iter(values.iter().copied().filter(|value| !value.is_nan()));
    sorted.sort_by(f64::total_cmp);
    let last = sorted.len().checked_sub(1)?;
    Some([0.05, 0.25, 0.5, 0.75, 0.95].map(|share| {
        let rank = share * last as f64;
        let [below, above] = [rank.floor(), rank.ceil()].map(|rank| sorted[rank as usize]);
        below + (above - below) * rank.fract()
    }))
}

pub fn mean(values: &[f64]) -> f64 {
    let known = || values.iter().filter(|value| !value.is_nan());
    known().sum::<f64>() / known().count() as f64
}

/// Whether the changes of paired seeds lean one way by more than three standard errors of a fair coin's. Noise
/// does that about once in 400 times, and no fewer than ten changed seeds can.
pub fn is_beyond_chance(changes: &[f64]) -> bool {
    let known = || changes.iter().filter(|change| !change.is_nan());
    known().sum::<f64>().abs() > 3.0 * known().map(|change| change * change).sum::<f64>().sqrt()
}

#[test]
fn the_figures_of_small_samples() {
    assert_eq!(percentiles(&[20.0, f64::NAN, 0.0]), Some([1.0, 5.0, 10.0, 15.0, 19.0]));
    assert_eq!((percentiles(&[f64::NAN]), mean(&[1.0, f64::NAN, 2.0])), (None, 1.5));
    let lean = |up, down| is_beyond_chance(&[vec![1.0; up], vec![-1.0; down], vec![0.0; 50]].concat());
    assert_eq!([lean(0, 0), lean(9, 0), lean(10, 0), lean(60, 40), lean(30, 70)], [false, false, true, false, true]);
}
