//! What each dialect has beyond text: its own blocks, citations and replay data.

use serde_json::{Value, json};
use tokenwire_core::Block;

use crate::support::*;

#[test]
fn anthropic_keeps_server_tools_whole_and_citations_with_their_text() {
    let start = |index, block| json!({"type": "content_block_start", "index": index, "content_block": block});
    let delta =
        |index, delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
    let stop = |index| json!({"type": "content_block_stop", "index": index});
    let result = json!({"type": "web_search_tool_result", "tool_use_id": "s", "content": []});
    let body = sse([
        start(0, json!({"type": "server_tool_use", "id": "s", "name": "search", "input": {}})),
        delta(0, json!({"partial_json": "{\"q\":"})),
        delta(0, json!({"partial_json": "\n1}"})),
        stop(0),
        start(1, result.clone()),
        stop(1),
        start(2, json!({"type": "text", "text": ""})),
        delta(2, json!({"citation": {"url": "u"}})),
        delta(2, json!({"text": "a"})),
        json!({"type": "message_stop"}),
    ]);
    assert_eq!(
        blocks(&decode("anthropic", &body)),
        json!([
            {"type": "opaque", "replay": {"type": "server_tool_use", "id": "s", "name": "search", "input": {"q": 1}}},
            {"type": "opaque", "replay": result},
            {"type": "text", "text": "a", "citations": [{"url": "u"}]},
        ])
    );
    let lean = decode_with("anthropic", options(|options| options.extras = false), &body);
    assert_eq!(blocks(&lean), json!([{"type": "text", "text": "a"}]));
}

#[test]
fn responses_keeps_each_items_ids_in_order() {
    let summary =
        json!([{"type": "summary_text", "text": "a"}, {"type": "summary_text", "text": "b"}]);
    let output = json!([
        {"type": "reasoning", "id": "r", "summary": summary, "encrypted_content": "e"},
        {"type": "web_search_call", "id": "w"},
        {"type": "message", "id": "m", "phase": "final_answer", "content": [{"text": "t", "annotations": [{"url": "u"}]}]},
    ]);
    let body = json!({"object": "response", "status": "completed", "output": output});
    assert_eq!(
        blocks(&decode("openai-responses", body.to_string())),
        json!([
            {"type": "reasoning", "text": "ab", "replay": {"id": "r", "summary": summary, "encrypted_content": "e"}},
            {"type": "opaque", "replay": output[1]},
            {"type": "text", "text": "t", "citations": [{"url": "u"}], "replay": {"id": "m", "phase": "final_answer"}},
        ])
    );
}

#[test]
fn bedrock_joins_a_server_tools_result() {
    let result = |text| {
        (
            "contentBlockDelta",
            json!({"contentBlockIndex": 0, "delta": {"toolResult": [{"text": text}]}}),
        )
    };
    let body = frames([
        (
            "contentBlockStart",
            json!({"contentBlockIndex": 0, "start": {"toolResult": {"toolUseId": "s"}}}),
        ),
        result("a"),
        result("b"),
        ("contentBlockDelta", json!({"contentBlockIndex": 1, "delta": {"text": "t"}})),
        ("messageStop", json!({"stopReason": "end_turn"})),
    ]);
    let expected =
        json!({"toolUseId": "s", "toolResult": true, "content": [{"text": "a"}, {"text": "b"}]});
    assert_eq!(blocks(&decode("bedrock", &body))[0]["replay"], expected);
    assert_reply(
        &decode_with("bedrock", options(|options| options.extras = false), &body),
        "t",
        "stop",
    );
}

#[test]
fn cohere_numbers_content_and_calls_apart() {
    let event = |kind, message| json!({"type": kind, "index": 0, "delta": {"message": message}});
    let body = sse([
        event("content-delta", json!({"content": {"thinking": "r"}})),
        event("tool-plan-delta", json!({"tool_plan": "p"})),
        event("tool-call-start", json!({"tool_calls": {"id": "a", "function": {"name": "f"}}})),
        json!({"type": "content-end", "index": 0}),
        event("tool-call-delta", json!({"tool_calls": {"function": {"arguments": "[]"}}})),
        json!({"type": "message-end", "delta": {"finish_reason": "TOOL_CALL"}}),
    ]);
    assert_eq!(
        blocks(&decode("cohere", body)),
        json!([
            {"type": "reasoning", "text": "r"},
            {"type": "reasoning", "text": "p", "replay": {"tool_plan": true}},
            {"type": "tool-call", "id": "a", "name": "f", "arguments": "[]"},
        ])
    );
}

#[test]
fn each_recording_gives_what_it_was_recorded_for() {
    let fixtures = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/streams");
    for dialect in ["openai-chat", "openai-responses", "anthropic", "ollama"] {
        let reply = |case: &str| {
            let extension = if dialect == "ollama" { "ndjson" } else { "sse" };
            let body = std::fs::read(fixtures.join(dialect).join(case).with_extension(extension));
            decode(dialect, body.unwrap())
        };
        let calls = reply("tool-call");
        let found =
            calls.tool_calls().map(|call| json!([call.name, call.arguments.parse::<Value>().ok()]));
        assert_eq!(Vec::from_iter(found), [json!(["get_weather", {"city": "Paris"}])], "{dialect}");
        assert_eq!(reply("text").blocks.len(), 1, "{dialect}");
        assert!(
            matches!(
                reply("reasoning").blocks[..],
                [Block::Reasoning { .. }] | [Block::Reasoning { .. }, Block::Text { .. }]
            ),
            "{dialect}"
        );
    }
}
