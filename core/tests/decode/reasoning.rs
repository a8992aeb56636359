use std::assert_matches;

use serde_json::{Value, json};
use tokenwire_core::{Block, ThinkTags};

use crate::support::*;

fn chat_blocks(all: impl IntoIterator<Item = Value>) -> Value {
    blocks(&chat(deltas(all) + DONE))
}

#[test]
fn reasoning_in_two_spellings_counts_once_and_its_spelling_is_kept() {
    for (delta, mark) in [
        (json!({"reasoning": "r", "reasoning_content": "r"}), "reasoning_content"),
        (json!({"reasoning": "r", "reasoning_content": ""}), "reasoning"),
    ] {
        let expected = json!([{"type": "reasoning", "text": "rrrr", "replay": {mark: true}}]);
        assert_eq!(chat_blocks(vec![delta; 4]), expected);
    }
}

#[test]
fn content_may_switch_between_a_string_and_parts() {
    let thinking =
        json!({"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "r"}]}]});
    let reply = chat(
        deltas([
            thinking,
            json!({"content": [{"type": "text", "text": "a"}]}),
            json!({"content": "b"}),
        ]) + DONE,
    );
    assert_eq!([reply.reasoning(), reply.text()], ["r", "ab"]);
}

#[test]
fn an_empty_delta_neither_opens_nor_closes_a_block() {
    let found =
        chat_blocks([json!({"reasoning": "a"}), json!({"content": ""}), json!({"reasoning": "b"})]);
    assert_eq!(found, json!([{"type": "reasoning", "text": "ab", "replay": {"reasoning": true}}]));
}

#[test]
fn fragments_of_one_detail_join_and_encrypted_ones_stay_whole() {
    let details = [
        json!({"type": "reasoning.text", "index": 0, "text": "a", "format": "f"}),
        json!({"type": "reasoning.text", "index": 0, "text": "b", "format": "f"}),
        json!({"type": "reasoning.text", "index": 0, "signature": "s"}),
        json!({"type": "reasoning.encrypted", "index": 0, "data": "x", "novel": [1]}),
        json!({"type": "reasoning.encrypted", "index": 0, "data": "y"}),
    ];
    let found = chat_blocks(
        details.map(|detail| json!({"reasoning": detail["text"], "reasoning_details": [detail]})),
    );
    assert_eq!(
        found,
        json!([
            {"type": "reasoning", "text": "ab", "replay": {"type": "reasoning.text", "index": 0, "format": "f", "signature": "s"}},
            {"type": "reasoning", "text": "", "replay": {"type": "reasoning.encrypted", "index": 0, "data": "x", "novel": [1]}},
            {"type": "reasoning", "text": "", "replay": {"type": "reasoning.encrypted", "index": 0, "data": "y"}},
        ])
    );
}

#[test]
fn each_thinking_block_keeps_its_own_signature_even_if_it_is_empty() {
    let content = json!([
        {"type": "thinking", "thinking": "a", "signature": "1"},
        {"type": "thinking", "thinking": "", "signature": "2"},
        {"type": "thinking", "thinking": "", "signature": ""},
        {"type": "redacted_thinking", "data": "3"},
    ]);
    assert_eq!(
        blocks(&decode("anthropic", json!({"type": "message", "content": content}).to_string())),
        json!([
            {"type": "reasoning", "text": "a", "replay": {"signature": "1"}},
            {"type": "reasoning", "text": "", "replay": {"signature": "2"}},
            {"type": "reasoning", "text": "", "replay": {"data": "3"}},
        ])
    );
}

#[test]
fn a_thought_signature_stays_on_the_part_that_carried_it() {
    let parts = json!([{"text": "a"}, {"text": "", "thoughtSignature": "1"},
        {"functionCall": {"id": "x", "name": "f"}, "thoughtSignature": "2"}, {"functionCall": {"id": "y", "name": "g"}}]);
    let reply = decode(
        "gemini",
        sse([json!({"candidates": [{"content": {"parts": parts}, "finishReason": "STOP"}]})]),
    );
    let signatures = Vec::from_iter(
        blocks(&reply).as_array().unwrap().iter().map(|b| b["replay"]["thoughtSignature"].clone()),
    );
    assert_eq!(json!(signatures), json!([null, "1", "2", null]));
}

#[test]
fn a_signature_hidden_in_a_compatible_call_is_kept() {
    let extra = json!({"google": {"thought_signature": "s"}});
    let found = chat_blocks([
        json!({"tool_calls": [{"id": "a", "function": {"name": "f"}, "extra_content": extra}]}),
    ]);
    assert_eq!(found[0]["replay"], json!({"extra_content": extra}));
}

#[test]
fn think_tags_are_split_wherever_a_delta_cuts_them() {
    use ThinkTags::*;
    let cases = [
        (Keep, "<think>r</think>a", "", "<think>r</think>a"),
        (
            Split,
            "\n<think>r < é</thin</think>a<think>b</think>",
            "r < é</thin",
            "a<think>b</think>",
        ),
        (Split, "<thing> <think>", "", "<thing> <think>"),
        (Split, "<think>r</thi", "r</thi", ""),
        (Split, " <thi", "", " <thi"),
        (Split, "            <think>r</think>a", "r", "        a"),
        (StartsInside, "r</think>a", "r", "a"),
        (StartsInside, "</think>a", "", "a"),
        (StartsInside, "<think>r</think>a", "r", "a"),
    ];
    for (tags, text, reasoning, answer) in cases {
        let halves = text.char_indices().map(|(at, _)| says(&text[..at]) + &says(&text[at..]));
        let letters = String::from_iter(text.chars().map(|letter| says(&letter.to_string())));
        for body in halves.chain([letters]) {
            let reply = decode_with("openai-chat", options(|o| o.think_tags = tags), body + DONE);
            assert_eq!([reply.reasoning(), reply.text()], [reasoning, answer], "{text}");
        }
    }
}

#[test]
fn text_that_might_have_been_a_tag_keeps_its_place_among_the_blocks() {
    let call = json!({"tool_calls": [{"id": "c", "function": {"name": "f", "arguments": "{}"}}]});
    let blocks = |tags, body: String| {
        decode_with("openai-chat", options(|o| o.think_tags = tags), body + DONE).blocks
    };
    for next in [call.clone(), json!({"reasoning_content": "r"})] {
        for held in ["\n\n", "<", " <thi"] {
            let body = says(held) + &deltas([next.clone()]) + &says("s");
            let (split, kept) = (ThinkTags::Split, ThinkTags::Keep);
            assert_eq!(blocks(split, body.clone()), blocks(kept, body), "{held:?}, {next}");
        }
    }
    assert_matches!(
        &blocks(ThinkTags::Split, says("<think>a <") + &deltas([call]))[..],
        [Block::Reasoning { text, .. }, Block::ToolCall(_)] if *text == "a <"
    );
}
