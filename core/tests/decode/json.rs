use fastrand::Rng;
use serde_json::Value;
use tokenwire_core::{JsonError, JsonValidator};

use crate::samples::{mutate, rounds, split};

fn validate<'r>(reads: impl IntoIterator<Item = &'r [u8]>) -> Result<(), JsonError> {
    let mut validator = JsonValidator::new();
    reads.into_iter().for_each(|read| validator.feed(read));
    validator.result()
}

#[test]
fn the_scanner_accepts_and_rejects_what_serde_json_does() {
    let seeds = [
        r#"{"a":[1,-0.5e+3,true,false,null,{}],"b\n":{"c":"\u00e9\"\\\/ 中😀 and a long plain run"}}"#,
        " [ [ ] , 0 , 10E-1 , \"\" ]\r\n",
        "-12.5",
        r#""\ud83d\ude00""#,
    ];
    let (rng, mut verdicts) = (&mut Rng::with_seed(3), [0; 2]);
    for _ in rounds(20_000) {
        let text = mutate(seeds[rng.usize(..seeds.len())].as_bytes(), rng);
        let theirs =
            serde_json::from_slice::<Value>(&text).map(drop).map_err(|error| error.to_string());
        // Half a surrogate pair is legal here, and a number is not converted.
        let excused = ["surrogate", "hex escape", "unicode code point", "out of range"];
        if !theirs.as_ref().is_err_and(|why| excused.iter().any(|excuse| why.contains(excuse))) {
            let ours = validate([&*text]);
            assert_eq!(
                ours.is_ok(),
                theirs.is_ok(),
                "{}: {theirs:?}",
                String::from_utf8_lossy(&text)
            );
            assert_eq!(validate(split(&text, rng)), ours);
            verdicts[usize::from(ours.is_ok())] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 500), "{verdicts:?}");
}

#[test]
fn half_a_surrogate_pair_is_accepted() {
    assert_eq!(validate([&br#"["\ud83d","\ude00"]"#[..]]), Ok(()));
}
