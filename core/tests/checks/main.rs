//! The checks on outside data, and the live view of partial JSON.

mod media;
mod names;
mod partial;
mod text;

use serde_json::Value;

/// The expected values under `key`, which DeepSeek Harness's behaviour defines.
fn vectors(key: &str) -> Vec<Value> {
    let mut all: Value = serde_json::from_str(include_str!("vectors.json")).unwrap();
    serde_json::from_value(all[key].take()).unwrap()
}

fn assert_verdicts(key: &str, accepts: impl Fn(&str) -> bool) {
    for vector in vectors(key) {
        assert_eq!(accepts(vector["input"].as_str().unwrap()), vector["valid"], "{vector}");
    }
}

/// Up to `most` of `pieces`, in any order.
fn medley(rng: &mut fastrand::Rng, pieces: &[&str], most: usize) -> String {
    (0..rng.usize(..=most)).map(|_| pieces[rng.usize(..pieces.len())]).collect()
}
