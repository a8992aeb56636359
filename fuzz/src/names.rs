//! The name grammars against their rules in plain code, and MCP names against each other.

use tokenwire_core::{McpName, NameError, RouteName, SkillName, ToolName};

pub fn check(input: &[u8]) {
    let name = &*String::from_utf8_lossy(input);
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'))
    };
    let is_tool = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    let fits = (1..=64).contains(&name.len());
    verify(name, SkillName::new(name).err(), name.split('-').all(is_word));
    verify(name, RouteName::new(name).err(), fits && name.split(['-', '_', '.']).all(is_word));
    verify(name, ToolName::new(name).err(), fits && is_tool);

    // The tools that are likeliest to collide are the ways to cut one text in two.
    let mut seen = std::collections::HashMap::new();
    for (at, _) in name.char_indices().take(80) {
        let (server, rest) = name.split_at(at);
        for tool in [Some(rest), rest.strip_prefix("__"), rest.strip_prefix('\0')] {
            let Some(tool) = tool else { continue };
            let public = McpName::new(server, tool);
            assert!(ToolName::new(public.as_str()).is_ok(), "{public}");
            assert_eq!(seen.insert(public, (server, tool)), None, "{server:?} and {tool:?}");
        }
    }
}

fn verify(name: &str, error: Option<NameError>, is_valid: bool) {
    assert_eq!(error.is_none(), is_valid, "{error:?}");
    if let Some(error) = error {
        assert_eq!(error.found(), name.chars().nth(error.offset()));
        assert!(!error.to_string().contains(char::is_control), "{error}");
    }
}
