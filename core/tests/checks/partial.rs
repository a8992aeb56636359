use serde_json::{Value, json};
use tokenwire_core::{JsonError, PartialJson};

const DOCUMENT: &str = r#" {"a\"\u00e9": [1, -2.5e3, true, null, [], {}, ["x", {"k": false}]],
    "text": "é\\u \n\ud83d\ude00😀\uD83D\uDE80\\", "": {"deep": {"er": [[10], "\u0041"]}}} "#;

/// Whether `part` could grow into `whole`.
fn is_start_of(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        (Value::String(part), Value::String(whole)) => whole.starts_with(part),
        (Value::Array(part), Value::Array(whole)) => {
            part.len() <= whole.len() && part.iter().zip(whole).all(|(a, b)| is_start_of(a, b))
        }
        (Value::Object(part), Value::Object(whole)) => {
            part.iter().all(|(key, a)| whole.get(key).is_some_and(|b| is_start_of(a, b)))
        }
        _ => part == whole,
    }
}

#[test]
fn the_view_only_grows_towards_the_whole_value_however_the_text_is_cut() {
    let whole: Value = serde_json::from_str(DOCUMENT).unwrap();
    let characters: Vec<char> = DOCUMENT.chars().collect();
    for size in 1..characters.len() {
        let mut view = PartialJson::new();
        for delta in characters.chunks(size) {
            let (before, revision) = (view.value().clone(), view.revision());
            view.push(&String::from_iter(delta)).unwrap();
            assert_eq!(view.revision() > revision, *view.value() != before);
            assert!(before.is_null() || is_start_of(&before, view.value()), "{before}");
        }
        assert_eq!(*view.value(), whole, "in deltas of {size}");
    }
}

#[test]
fn strings_show_at_once_and_numbers_when_whole() {
    let mut view = PartialJson::new();
    for (delta, expected) in [
        (r#"{"na"#, json!({})),
        (r#"me":"A\u00"#, json!({"name": "A"})),
        (r#"e9\ud83d"#, json!({"name": "Aé"})),
        (r#"!","n":[12"#, json!({"name": "Aé\u{FFFD}!", "n": []})),
        ("5,", json!({"name": "Aé\u{FFFD}!", "n": [125]})),
    ] {
        view.push(delta).unwrap();
        assert_eq!(*view.value(), expected);
    }
}

#[test]
fn bad_json_keeps_the_last_good_view() {
    let mut view = PartialJson::new();
    assert_eq!(view.push("[1,oops"), Err(JsonError::Syntax));
    assert_eq!(view.push("2]"), Err(JsonError::Syntax));
    assert_eq!(*view.value(), json!([1]));
    assert_eq!(PartialJson::new().push(&"[".repeat(129)), Err(JsonError::TooDeep));
}
