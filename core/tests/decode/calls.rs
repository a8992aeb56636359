use serde_json::{Value, json};
use tokenwire_core::Reply;

use crate::support::*;

/// A fragment, in which a negative index is left out.
fn fragment(index: i64, id: &str, name: &str, arguments: impl Into<Value>) -> Value {
    let function = json!({"name": name, "arguments": arguments.into()});
    json!({"index": (index >= 0).then_some(index), "id": id, "function": function})
}

fn body(fragments: impl IntoIterator<Item = Value>) -> String {
    deltas(fragments.into_iter().map(|fragment| json!({"tool_calls": [fragment]})))
}

/// Each call as `id name arguments`, with `?` for an invented id and `!` if it is incomplete.
fn summary(reply: &Reply) -> Vec<String> {
    let line = |call: &tokenwire_core::ToolCall<'_>| {
        let id = if call.id.starts_with("call_") { "?" } else { &call.id };
        format!("{id} {} {}{}", call.name, call.arguments, if call.incomplete { "!" } else { "" })
    };
    reply.tool_calls().map(line).collect()
}

fn calls(fragments: impl IntoIterator<Item = Value>) -> Vec<String> {
    summary(&chat(body(fragments) + DONE))
}

#[test]
fn without_an_index_the_id_decides_and_then_the_latest_call() {
    let fragments =
        [("a", "f", "[1"), ("b", "g", "[2"), ("a", "", ",3"), ("", "", "]"), ("b", "", "]")];
    let found = calls(fragments.map(|(id, name, text)| fragment(-1, id, name, text)));
    assert_eq!(found, ["a f [1,3]", "b g [2]"]);
}

#[test]
fn a_new_id_and_name_open_a_call_at_a_used_index() {
    let two = |a, b| calls([fragment(0, a, "f", r#"{"p":1}"#), fragment(0, b, "f", r#"{"p":2}"#)]);
    assert_eq!(two("a", "b"), [r#"a f {"p":1}"#, r#"b f {"p":2}"#]);
    assert_eq!(two("", ""), [r#"? f {"p":1}"#, r#"? f {"p":2}"#]);
}

#[test]
fn an_index_is_a_key_and_never_a_size() {
    let (far, near) = (4_000_000_000, 1);
    let found = calls([
        fragment(far, "a", "f", "["),
        fragment(near, "b", "g", "2"),
        fragment(far, "", "", "]"),
    ]);
    assert_eq!(found, ["a f []", "b g 2"]);
}

#[test]
fn empty_ids_and_names_wipe_nothing_and_open_nothing() {
    let found =
        calls([fragment(0, "a", "f", "["), fragment(0, "", "", "]"), fragment(1, "", "", "")]);
    assert_eq!(found, ["a f []"]);
}

#[test]
fn an_id_may_come_late_never_or_anew_each_time() {
    assert_eq!(calls([fragment(0, "", "f", "["), fragment(0, "a", "", "]")]), ["a f []"]);
    assert_eq!(
        calls([fragment(0, "a", "f", "["), fragment(0, "b", "", "1"), fragment(0, "c", "f", "]")]),
        ["a f [1]"]
    );
    let reply = chat(body([fragment(0, "", "f", "1"), fragment(1, "", "f", "2")]) + DONE);
    let ids = Vec::from_iter(reply.tool_calls().map(|call| &call.id));
    assert_ne!(ids[0], ids[1]);
}

#[test]
fn a_name_may_be_repeated_extended_or_split() {
    for names in [["get_time", "get_time"], ["get", "get_time"], ["get_", "time"]] {
        let found = calls([fragment(0, "a", names[0], ""), fragment(0, "", names[1], "{}")]);
        assert_eq!(found, ["a get_time {}"]);
    }
}

#[test]
fn arguments_may_be_an_object_or_a_string_in_any_dialect() {
    assert_eq!(calls([fragment(0, "a", "f", json!({"p": "\n"}))]), [r#"a f {"p":"\n"}"#]);
    let line =
        json!({"done": true, "message": {"tool_calls": [fragment(0, "a", "f", r#"{"p":1}"#)]}});
    assert_eq!(summary(&decode("ollama", line.to_string())), [r#"a f {"p":1}"#]);
}

#[test]
fn no_arguments_are_an_empty_object_unless_the_reply_was_cut() {
    for none in [json!(""), json!(null), json!("null"), json!({})] {
        assert_eq!(calls([fragment(0, "a", "f", none)]), ["a f {}"]);
    }
    let ended = |reason| {
        let block = json!({"type": "tool_use", "id": "a", "name": "f", "input": {}});
        summary(&decode(
            "anthropic",
            sse([
                json!({"type": "content_block_start", "index": 0, "content_block": block}),
                json!({"type": "content_block_stop", "index": 0}),
                json!({"type": "message_delta", "delta": {"stop_reason": reason}}),
            ]),
        ))
    };
    assert_eq!([ended("tool_use"), ended("max_tokens")], [["a f {}"], ["a f {}!"]]);
}

#[test]
fn the_last_snapshot_is_used_only_if_the_pieces_were_snapshots() {
    let joined = |pieces: &[&str]| calls(pieces.iter().map(|&piece| fragment(0, "a", "f", piece)));
    let whole = r#"{"p":{"q":"}\""}}"#;
    let expected = [format!("a f {whole}")];
    assert_eq!(joined(&[&whole[..1], &whole[..5], &whole[..9], whole]), expected);
    assert_eq!(joined(&[&whole[..5], &whole[5..], whole]), expected);
    assert_eq!(joined(&["{}", whole]), expected);
    // These were cut, and only look whole at their end.
    assert_eq!(joined(&[r#"{"p":"#, r#"{"q":1}"#]), [r#"a f {"p":{"q":1}!"#]);
    assert_eq!(joined(&[r#"{"p":"#, r#"{"p":1}"#]), [r#"a f {"p":1}"#]);
}

#[test]
fn a_call_stays_open_though_its_arguments_parse() {
    assert_eq!(calls([fragment(0, "a", "f", "1"), fragment(0, "", "", "2")]), ["a f 12"]);
}

#[test]
fn cut_arguments_and_a_missing_name_mark_the_call_incomplete() {
    let reply = chat(body([fragment(0, "a", "f", r#"{"path":"a"#)]) + &finish("tool_calls"));
    assert_eq!(summary(&reply), [r#"a f {"path":"a!"#]);
    assert_eq!(calls([fragment(0, "a", "", "{}")]), ["a  {}!"]);
}

#[test]
fn a_finished_item_adds_only_what_was_not_streamed() {
    let reply = |streamed: &[&str], arguments: &str| {
        let item = json!({"type": "function_call", "id": "z", "call_id": "a", "name": "f", "arguments": arguments});
        let delta = |(delta, id)| json!({"type": "response.function_call_arguments.delta", "output_index": 0, "item_id": id, "delta": delta});
        let done = [
            json!({"type": "response.output_item.done", "output_index": 0, "item": item}),
            json!({"type": "response.completed"}),
        ];
        summary(&decode(
            "openai-responses",
            sse(streamed.iter().zip(["x", "y"]).map(delta).chain(done)),
        ))
    };
    for streamed in [&[][..], &["{\"p\""], &["{\"p\"", ":1}"]] {
        assert_eq!(reply(streamed, r#"{"p":1}"#), [r#"a f {"p":1}"#]);
    }
    assert_eq!(reply(&[r#"{"p":1}"#], r#"{"p": 1}"#), [r#"a f {"p":1}"#]);
}

#[test]
fn values_at_paths_join_to_json() {
    let arguments = [
        json!({"jsonPath": "$.a.b[0]", "stringValue": "x\""}),
        json!({"jsonPath": "$.a.b[0]", "stringValue": "y"}),
        json!({"jsonPath": "$.a.b[1].c", "boolValue": false}),
        json!({"jsonPath": "$.a['d.e']", "nullValue": null}),
        json!({"jsonPath": "$.f", "numberValue": 0.5}),
        json!({"jsonPath": "$.g", "stringValue": ""}),
    ];
    let parts = arguments.map(|argument| json!({"partialArgs": [argument], "willContinue": true}));
    let calls =
        [json!({"name": "f", "willContinue": true})].into_iter().chain(parts).chain([json!({})]);
    let events =
        calls.map(|call| json!({"candidates": [{"content": {"parts": [{"functionCall": call}]}}]}));
    let reply =
        decode("gemini", sse(events.chain([json!({"candidates": [{"finishReason": "STOP"}]})])));
    assert_eq!(
        summary(&reply),
        [r#"? f {"a":{"b":["x\"y",{"c":false}],"d.e":null},"f":0.5,"g":""}"#]
    );
}
