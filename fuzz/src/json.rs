//! The JSON scanner, `PartialJson` and the request writer's strings, against `serde_json`.
#![allow(unused_imports)]

include!("../../core/tests/decode/json.rs");

pub fn check(input: &[u8]) {
    let rng: &mut Rng = &mut crate::rng_of(input);
    check_written(&String::from_utf8_lossy(input));
    let verdict = validate([input]);
    assert_eq!(validate(split(input, rng)), verdict, "split");
    let Ok(text) = str::from_utf8(input) else { return assert!(verdict.is_err(), "not UTF-8") };
    // Skipping a value, `serde_json` checks the grammar alone, and at any depth.
    let theirs = serde_json::from_str::<serde::de::IgnoredAny>(text);
    if verdict == Err(JsonError::TooDeep) {
        assert!(text.matches(['[', '{']).count() > 128);
    } else {
        assert_eq!(verdict.is_ok(), theirs.is_ok(), "{verdict:?} against {theirs:?}");
    }

    // The space ends a number that stands alone.
    let whole = view([text, " "]);
    let mut deltas = Vec::from_iter(text.split_inclusive(|_| rng.u8(..4) == 0));
    deltas.push(" ");
    assert_eq!(view(deltas), whole, "in deltas");
    let may_cut_a_key = text.len() > 1024;
    if let (Ok(value), false) = (serde_json::from_str::<Value>(text), may_cut_a_key) {
        assert_eq!(whole, Ok(value));
    }
}

fn check_written(text: &str) {
    use tokenwire_core::{Adapter, Request, adapters::OpenAiChat};

    // A blank message would be refused.
    let text = format!("{text}.");
    let body = OpenAiChat.encode_to_vec(&Request::new("route/model").user(&*text)).unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&body).unwrap()["messages"][0]["content"], text);
}

fn view<'d>(deltas: impl IntoIterator<Item = &'d str>) -> Result<Value, JsonError> {
    let mut view = tokenwire_core::PartialJson::new();
    deltas.into_iter().try_for_each(|delta| view.push(delta))?;
    Ok(view.value().clone())
}
