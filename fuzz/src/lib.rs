//! What each fuzz target checks. The comparisons are the test suite's own, compiled in from there.

pub mod cache;
pub mod dialects;
pub mod json;
pub mod names;
pub mod sse;

#[allow(dead_code)]
#[path = "../../core/tests/decode/samples.rs"]
mod samples;
#[allow(dead_code)]
#[path = "../../core/tests/decode/support.rs"]
mod support;

use self::cache::Prepared;

/// Splits and options are drawn from a hash of the input, so that an input is a plain stream and
/// a finding repeats.
fn rng_of(input: &[u8]) -> fastrand::Rng {
    fastrand::Rng::with_seed(crc32fast::hash(input).into())
}
