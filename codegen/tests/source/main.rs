//! The library as a build script or a documentation tool uses it.

mod providers;

use tokenwire_codegen::{Support, describe, generate};

const BASE: &str = r#"//! A spec.
use tokenwire::Adapter;

#[derive(Adapter, Debug)]
#[adapter(name = "base", base_url = "https://base.example", path = "/chat", key_env = "BASE_KEY")]
#[request(
    body = { "turns": turns, "stop": stop }, user = { "user": text }, assistant = { "bot": text },
    unsupported(system, tools, tool_choice, temperature, max_tokens, effort, format),
    unsupported(image, document, tool_call, tool_result),
    omits(cache, session_id, is_error, reasoning, opaque, citations),
)]
#[on({ "text": text, "done": true } => end)]
pub struct Base {
    #[wire("seed")]
    seed: Option<u32>,
}
"#;

const VENDOR: &str = r#"
mod vendors {
    #[derive(tokenwire::Adapter)]
    #[adapter(extends = super::Base, name = "vendor", base_url = "https://vendor.example")]
    #[request(body = { "id": session_id }, unsupported(stop))]
    struct Vendor;
}
"#;

fn mistakes(source: &str) -> Vec<(usize, String)> {
    let error = generate(source, "tokenwire").unwrap_err();
    assert_eq!(describe(source).unwrap_err(), error);
    error.mistakes.into_iter().map(|mistake| (mistake.line, mistake.message)).collect()
}

#[test]
fn the_derive_is_spelled_out_and_the_rest_is_kept() {
    let rust = generate(&format!("{BASE}{VENDOR}"), "tokenwire-core").unwrap();
    let start =
        "use tokenwire::Adapter;\n#[derive(Debug)]\npub struct Base {\n    seed: Option<u32>,\n}\n";
    assert!(rust.starts_with(start), "{rust}");
    assert!(rust.contains("\nimpl ::tokenwire_core::Adapter for Base {\n    fn endpoint("));
    assert!(rust.contains("\n    impl ::tokenwire_core::Adapter for Vendor {\n"));
}

#[test]
fn a_file_as_an_editor_saves_it_gives_the_same_code() {
    let saved = format!("\u{FEFF}{}", BASE.replace('\n', "\r\n"));
    assert_eq!(generate(&saved, "tokenwire"), generate(BASE, "tokenwire"));
}

#[test]
fn a_description_has_what_is_inherited_and_what_is_changed() {
    let [base, vendor] = &describe(&format!("{BASE}{VENDOR}")).unwrap()[..] else { panic!() };
    assert_eq!(
        (&*vendor.route, &*vendor.path, &vendor.bases[..]),
        ("vendor", "/chat", &["Base".into()][..])
    );
    assert_eq!((&base.key_env[..], vendor.key_env.len()), (&["BASE_KEY".into()][..], 0));
    for changed in [("stop", Support::Unsupported), ("session_id", Support::Mapped)] {
        assert!(vendor.features.contains(&changed) && !base.features.contains(&changed));
    }
    assert!(vendor.features.contains(&("cache", Support::Omitted)));
}

#[test]
fn a_base_from_elsewhere_is_left_to_the_compiler_and_cannot_be_described() {
    assert!(generate(VENDOR, "tokenwire").unwrap().contains("super::Base! {"));
    assert!(
        describe(VENDOR).unwrap_err().to_string().starts_with("4:25: the source does not have")
    );
}

#[test]
fn every_mistake_comes_with_its_place() {
    let found =
        mistakes(&BASE.replace("key_env", "key_evn").replace("\"bot\": text", "\"bot\": txt"));
    assert_eq!(found[0], (5, "unknown setting `key_evn`; did you mean `key_env`?".into()));
    assert!(found.contains(&(7, "unknown name `txt`; did you mean `text`?".into())), "{found:?}");
    assert_eq!(found.len(), 2, "{found:?}");
    assert_eq!(mistakes("struct A;\nstruct;")[0].0, 2);
}

#[test]
fn adapters_that_extend_each_other_are_refused() {
    let source = r#"#[derive(Adapter)] #[adapter(extends = B, name = "a")] struct A;
                    #[derive(Adapter)] #[adapter(extends = A, name = "b")] struct B;"#;
    assert!(mistakes(source).iter().all(|(_, message)| message.contains("in a circle")));
}

/// Swapping or deleting any word of a real spec gives code or an error, and never a panic.
#[test]
fn no_damaged_spec_panics() {
    let mut rng = fastrand::Rng::with_seed(11);
    let (mut accepted, mut refused) = (0, 0);
    for dialect in ["bedrock", "cohere", "gemini", "openai_responses"] {
        let source =
            std::fs::read_to_string(providers::adapters().join(format!("{dialect}.rs"))).unwrap();
        let words: Vec<_> =
            source.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let is_name = |i: &usize| words[*i].len() > 2 && !words[*i].ends_with('"');
        let names: Vec<_> = (0..words.len()).filter(is_name).collect();
        for _ in 0..25 {
            let (at, other) = (*rng.choice(&names).unwrap(), words[*rng.choice(&names).unwrap()]);
            let end = words[at].chars().last().unwrap();
            let other = if rng.u8(..8) == 0 { "" } else { &other[..other.len() - 1] };
            let damaged =
                format!("{}{other}{end}{}", words[..at].concat(), words[at + 1..].concat());
            match generate(&damaged, "tokenwire") {
                Ok(_) => accepted += 1,
                Err(_) => refused += 1,
            }
        }
    }
    assert!(accepted > 0 && refused > accepted, "{accepted} accepted, {refused} refused");
}
