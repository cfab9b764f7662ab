use std::hint::black_box;
use std::time::Instant;

/// The seconds that `work` takes once. Dropping its result is not counted.
pub fn seconds<R>(work: impl FnOnce() -> R) -> f64 {
    let start = Instant::now();
    let result = black_box(work());
    let elapsed = start.elapsed();
    drop(result);
    elapsed.as_secs_f64()
}

/// The least of `rounds` timings, in seconds: noise only ever adds time.
pub fn best_of<R>(rounds: usize, mut work: impl FnMut() -> R) -> f64 {
    (0..rounds).map(|_| seconds(&mut work)).fold(f64::INFINITY, f64::min)
}

/// The best time of each runner, in seconds. They take turns, so a slow spell hits them all.
pub fn race<const N: usize>(rounds: usize, mut runners: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut best = [f64::INFINITY; N];
    for _ in 0..rounds {
        for (best, runner) in best.iter_mut().zip(&mut runners) {
            *best = best.min(seconds(runner));
        }
    }
    best
}
