//! Any history, from any route, is one that every route takes.

use std::collections::HashSet;

use super::*;

/// A tool round as `dialect` gives it, with "secret" in everything that it signs.
fn native_round(dialect: &str) -> [Value; 2] {
    let own = |block, data| from(dialect, block, data);
    let (id, mut blocks) = match dialect {
        "openai-chat" => (
            "functions.f:0",
            vec![own(reasoning("hm"), json!({ "type": "reasoning.text", "signature": "secret" }))],
        ),
        "openai-responses" => (
            "call_0123456789012345678901234567890123456789_long",
            vec![
                own(reasoning("hm"), json!({ "id": "rs_secret", "encrypted_content": "secret" })),
                opaque(dialect, json!({ "type": "web_search_call", "id": "secret" })),
            ],
        ),
        "anthropic" | "bedrock" => {
            ("toolu_01A-b", vec![own(reasoning("hm"), json!({ "signature": "secret" }))])
        }
        "gemini" => ("call-0", vec![own(text(""), json!({ "thoughtSignature": "secret" }))]),
        "ollama" => ("", vec![own(reasoning("hm"), json!({ "thinking": true }))]),
        _ => ("f 1/é", vec![own(reasoning("hm"), json!({ "tool_plan": true }))]),
    };
    blocks.extend([text("Checking."), call(id)]);
    [assistant(blocks), user([result(id, "found")])]
}

/// The ids of a sent conversation's calls and results, as `(is_call, id)` in order.
fn ids<'v>(value: &'v Value, key: &str, found: &mut Vec<(bool, &'v str)>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| ids(item, key, found)),
        Value::Object(object) => {
            let is_call = matches!(key, "tool_calls" | "functionCall" | "toolUse")
                || matches!(value["type"].as_str(), Some("tool_use" | "function_call"));
            let own = (is_call || key == "functionResponse").then_some("id");
            let mut names =
                ["call_id", "tool_call_id", "tool_use_id", "toolUseId"].into_iter().chain(own);
            found.extend(names.find_map(|name| value[name].as_str()).map(|id| (is_call, id)));
            object.iter().for_each(|(key, value)| ids(value, key, found));
        }
        _ => {}
    }
}

fn is_legal(route: &str, id: &str) -> bool {
    let only = |symbols: &str| id.chars().all(|c| c.is_ascii_alphanumeric() || symbols.contains(c));
    match route {
        "mistral" => id.len() == 9 && only(""),
        "anthropic" | "bedrock" => (1..=64).contains(&id.len()) && only("_-"),
        "openai-chat" | "azure" => (1..=40).contains(&id.len()),
        _ => !id.is_empty(),
    }
}

/// Checks the rules whose breach gets a 400, and returns the number of calls.
fn assert_acceptable(route: &str, sent: &Value) -> usize {
    let mut found = Vec::new();
    ids(sent, "", &mut found);
    let (mut waiting, mut seen) = (Vec::new(), HashSet::new());
    for run in found.chunk_by(|a, b| a.0 == b.0) {
        let run_ids: Vec<_> = run.iter().map(|(_, id)| *id).collect();
        if run[0].0 {
            let may_repeat = matches!(route, "moonshot" | "fireworks");
            assert!(run_ids.iter().all(|id| is_legal(route, id)), "{route}: {sent}");
            assert!(run_ids.iter().all(|id| seen.insert(*id) || may_repeat), "{route}: {sent}");
            waiting = run_ids;
        } else {
            assert_eq!(std::mem::take(&mut waiting), run_ids, "{route}: {sent}");
        }
    }
    assert!(waiting.is_empty(), "{route}: {sent}");
    let turns = sent.as_array().unwrap();
    if matches!(route, "anthropic" | "bedrock" | "gemini" | "perplexity") {
        assert!(turns.array_windows().all(|[a, b]| a["role"] != b["role"]), "{route}: {sent}");
    }
    for [before, _] in turns.array_windows().filter(|[_, turn]| turn["role"] == "tool") {
        assert!(before["role"] == "tool" || before["tool_calls"].is_array(), "{route}: {sent}");
    }
    for turn in turns.iter().filter(|turn| turn["role"].is_string() && turn["role"] != "tool") {
        let says = |key: &str| !(turn[key].is_null() || turn[key] == "" || turn[key] == json!([]));
        assert!(
            ["content", "parts", "tool_calls", "images"].into_iter().any(says),
            "{route}: {sent}"
        );
    }
    found.len() / 2
}

#[test]
fn a_conversation_begun_in_any_dialect_continues_on_every_route() {
    for source in DIALECTS {
        let messages = [&[user("hi")][..], &native_round(source), &native_round(source)].concat();
        for route in routes() {
            let sent = turns(route, messages.clone().into());
            let calls = assert_acceptable(route, &sent);
            assert_eq!(calls, if route == "perplexity" { 0 } else { 2 }, "{source} to {route}");
            let sent = sent.to_string();
            let is_signed = !matches!(source, "ollama" | "cohere");
            assert_eq!(sent.contains("secret"), route == source && is_signed, "{route}: {sent}");
            for kept in ["Checking.", "found"] {
                assert_eq!(sent.matches(kept).count(), 2, "{source} to {route}: {sent}");
            }
        }
    }
}

/// Messages in any order, with repeated ids, strays and blanks. Each text has a number of its own.
fn muddle(rng: &mut fastrand::Rng, said: &mut Vec<String>) -> Vec<Value> {
    let mut block = |rng: &mut fastrand::Rng, is_user: bool| {
        let id = rng.choice(["a", "b", "c:1", ""]).unwrap();
        match (rng.u8(..7), is_user) {
            (0, _) => text(rng.choice(["", " "]).unwrap()),
            (1 | 2, _) => {
                said.push(format!("<{}>", said.len()));
                text(said.last().unwrap())
            }
            (3, true) => image(),
            (_, true) => result(id, rng.choice(["", "ok"]).unwrap()),
            (3, false) => native_round(rng.choice(DIALECTS).unwrap())[0]["content"][0].take(),
            (_, false) => call(id),
        }
    };
    let mut messages = vec![user("hi")];
    for _ in 0..rng.usize(..8) {
        let is_user = rng.bool();
        let blocks: Vec<_> = (0..rng.usize(..4)).map(|_| block(rng, is_user)).collect();
        messages.push(if is_user { user(blocks) } else { assistant(blocks) });
    }
    messages
}

#[test]
fn any_muddle_is_repaired_and_loses_no_text() {
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..300 {
        let mut said = Vec::new();
        let messages = Value::from(muddle(&mut rng, &mut said));
        for route in DIALECTS.into_iter().chain(["mistral", "deepseek", "perplexity"]) {
            let sent = turns(route, messages.clone());
            assert_acceptable(route, &sent);
            let sent = sent.to_string();
            let places = said
                .iter()
                .map(|text| sent.find(text).unwrap_or_else(|| panic!("{route}: {sent}")));
            assert!(places.is_sorted(), "{route}: {sent}");
        }
    }
}

#[test]
fn each_turns_body_starts_with_the_bytes_of_the_turn_before() {
    for route in routes() {
        let (mut messages, mut before) = (vec![user([text("hi"), image()])], String::new());
        for dialect in DIALECTS.into_iter().chain(DIALECTS) {
            let tools = if route == "perplexity" { json!([]) } else { tools() };
            let form = json!({ "system": "Be brief.", "tools": tools, "messages": messages });
            let sent = bytes(route, form.clone()).unwrap();
            assert_eq!(sent, bytes(route, form).unwrap());
            assert!(sent.starts_with(&before), "{route}: {before} then {sent}");
            before = sent.strip_suffix("]}").unwrap().into();
            messages.extend(native_round(dialect));
        }
    }
}

/// A search of the history for each call would take some 10^10 steps here, and never finish.
#[test]
fn a_very_long_history_is_written_in_one_pass() {
    use tokenwire_core::{Block, Message, Role};

    let round = |i: usize| {
        let id = format!("call_{}", i % 60_000);
        let call = Message::new(Role::Assistant, [Block::tool_call(id.clone(), "f", "{}")]);
        [call, Message::new(Role::User, [Block::tool_result(id, [Block::text("ok")])])]
    };
    let messages: Vec<_> =
        [Message::user("hi")].into_iter().chain((0..100_000).flat_map(round)).collect();
    let encode = |len: usize| {
        let request = Request::new("anthropic/m").messages(&messages[..len]);
        String::from_utf8(adapter("anthropic").encode_to_vec(&request).unwrap()).unwrap()
    };
    let sent = encode(messages.len());
    let ids: HashSet<_> =
        sent.split(r#""id":""#).skip(1).map(|rest| rest.split('"').next()).collect();
    assert_eq!(ids.len(), 100_000);
    // In 4,000 messages, next to no id is taken for a repeat.
    assert!(encode(4_001).matches(r#""id":"call_"#).count() >= 1_998);
}
