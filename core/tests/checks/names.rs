use std::collections::HashMap;

use tokenwire_core::{McpName, RouteName, SkillName, Tool, ToolName};

use crate::{assert_verdicts, medley, vectors};

#[test]
fn skill_names_are_kebab_case() {
    assert_verdicts("skill_name", |name| SkillName::new(name).is_ok());
}

#[test]
fn an_error_points_at_the_offending_character() {
    let long = "a".repeat(64) + "b!";
    for (error, offset, found) in [
        (SkillName::new("a--b").err(), 2, Some('-')),
        (SkillName::new("pdf-").err(), 4, None),
        (SkillName::new("café").err(), 3, Some('é')),
        (ToolName::new("").err(), 0, None),
        (ToolName::new("fs.read").err(), 2, Some('.')),
        (ToolName::new(&long).err(), 64, Some('b')),
        (RouteName::new("acme/model").err(), 4, Some('/')),
        (RouteName::new("Acme").err(), 0, Some('A')),
    ] {
        assert_eq!(error.map(|error| (error.offset(), error.found())), Some((offset, found)));
    }
    assert!(ToolName::new(&long[..64]).is_ok() && RouteName::new("llama.cpp_2-a").is_ok());
    let message = ToolName::new("a\x1b").unwrap_err().to_string();
    assert!(message.starts_with(r"the tool name has '\u{1b}' at character 2;"), "{message}");
}

#[test]
fn a_tool_read_from_json_has_a_checked_name() {
    let read =
        |name| serde_json::from_str::<Tool>(&format!(r#"{{"name":"{name}","parameters":{{}}}}"#));
    assert_eq!(read("get_weather").unwrap().name, "get_weather");
    assert!(read("get weather").unwrap_err().to_string().contains("' ' at character 4"));
}

#[test]
fn mcp_names_match_the_expected_values() {
    for vector in vectors("mcp_public_name") {
        let field = |key: &str| vector[key].as_str().unwrap();
        assert_eq!(McpName::new(field("server"), field("raw")).as_str(), field("public"));
    }
}

#[test]
fn different_mcp_identities_get_different_valid_names() {
    let long = "x".repeat(29);
    let pieces = ["_", "__", "a", "b", ".", "\0", "😀", "_0123456789ab", &long];
    let (mut rng, mut seen) = (fastrand::Rng::with_seed(1), HashMap::new());
    let mut claim = |server: &str, tool: &str| {
        let (name, identity) = (McpName::new(server, tool), (server.to_owned(), tool.to_owned()));
        assert!(ToolName::new(name.as_str()).is_ok(), "{name}");
        assert_eq!(*seen.entry(name).or_insert(identity.clone()), identity, "{name}");
        name
    };
    for _ in 0..10_000 {
        let server = medley(&mut rng, &pieces, 3);
        let name = claim(&server, &medley(&mut rng, &pieces, 3));
        // A server may name one tool after the public name of another.
        if let Some(forged) = name.as_str().strip_prefix(&format!("mcp__{server}__")) {
            claim(&server, forged);
        }
    }
}
