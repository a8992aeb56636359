//! Tells a linear cost from a quadratic one.

use std::time::{Duration, Instant};

/// Runs `work`, whose input is so large that the two differ by far more than machines do.
#[track_caller]
pub(crate) fn promptly<T>(work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let output = work();
    assert!(start.elapsed() < Duration::from_secs(10), "it took {:?}", start.elapsed());
    output
}
