//! Streams of every dialect: the project's recordings, and generated ones with known content.

use std::path::Path;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::*;

pub(crate) const DIALECTS: [&str; 7] =
    ["openai-chat", "openai-responses", "anthropic", "gemini", "ollama", "bedrock", "cohere"];

/// Each stream with its dialect. `TOKENWIRE_CORPUS` names a folder of more, laid out the same way.
pub(crate) fn recordings() -> Vec<(&'static str, Vec<u8>)> {
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures");
    let mut found = Vec::new();
    for root in [own].into_iter().chain(std::env::var_os("TOKENWIRE_CORPUS").map(Into::into)) {
        for dialect in DIALECTS {
            let files = root.join("streams").join(dialect).read_dir().into_iter().flatten();
            let mut paths = Vec::from_iter(files.map(|file| file.unwrap().path()));
            paths.retain(|path| path.extension().is_some_and(|extension| extension != "json"));
            paths.sort();
            found.extend(paths.iter().map(|path| (dialect, std::fs::read(path).unwrap())));
        }
    }
    assert!(!found.is_empty());
    found
}

pub(crate) struct Generated {
    pub(crate) body: Vec<u8>,
    pub(crate) reasoning: String,
    pub(crate) text: String,
    pub(crate) output_tokens: u64,
}

/// Reasoning and then text, in events that vary in all the ways that real ones do.
pub(crate) fn generate(dialect: &str, rng: &mut Rng) -> Generated {
    const PIECES: [&str; 10] =
        ["a", " word", "", "\n", "\"q\"", "中文", "😀", "\\", "1", "a longer run of plain text"];
    let mut texts = [String::new(), String::new()];
    let (mut events, count) = (Vec::new(), rng.u64(2..30));
    for nth in 0..count {
        let block = usize::from(nth >= count / 2);
        let piece = if nth + 1 == count { "end" } else { PIECES[rng.usize(..PIECES.len())] };
        texts[block] += piece;
        let mut event = delta(dialect, block, piece, nth + 1);
        event["pad"] = "xyz"[rng.usize(..=3)..].into();
        event["sequence"] = (nth * 7).into();
        events.push(("contentBlockDelta", event));
    }
    events.push(last_event(dialect, count));
    let (end, padded) = (["\n", "\r\n"][rng.usize(..2)], rng.bool());
    let mut line = |event: &Value| {
        let json = event.to_string();
        format!(
            "{}{:2$}}}{end}",
            &json[..json.len() - 1],
            "",
            if padded { rng.usize(..20) } else { 0 }
        )
    };
    let body = match dialect {
        "bedrock" => frames(events),
        "ollama" => events.iter().flat_map(|event| line(&event.1).into_bytes()).collect(),
        _ => events
            .iter()
            .flat_map(|event| format!("event: e{end}data: {}{end}", line(&event.1)).into_bytes())
            .collect(),
    };
    let [reasoning, text] = texts;
    Generated { body, reasoning, text, output_tokens: count }
}

fn delta(dialect: &str, block: usize, text: &str, tokens: u64) -> Value {
    let key = ["thinking", "text"][block];
    match dialect {
        "openai-chat" => json!({"id": "i", "usage": {"completion_tokens": tokens},
            "choices": [{"delta": {(["reasoning", "content"][block]): text}}]}),
        "openai-responses" => json!({"output_index": block, "delta": text,
            "type": (["response.reasoning_text.delta", "response.output_text.delta"][block])}),
        "anthropic" => json!({"type": "content_block_delta", "index": block, "delta": {key: text}}),
        "gemini" => json!({"usageMetadata": {"candidatesTokenCount": tokens},
            "candidates": [{"content": {"parts": [{"text": text, "thought": block == 0}]}}]}),
        "ollama" => json!({"message": {(["thinking", "content"][block]): text}, "done": false}),
        "bedrock" => json!({"contentBlockIndex": block,
            "delta": ([json!({"reasoningContent": {"text": text}}), json!({"text": text})][block])}),
        _ => {
            json!({"type": "content-delta", "index": block, "delta": {"message": {"content": {key: text}}}})
        }
    }
}

fn last_event(dialect: &str, tokens: u64) -> (&'static str, Value) {
    let usage = json!({"output_tokens": tokens});
    let event = match dialect {
        "openai-chat" => json!({"choices": [{"finish_reason": "stop"}]}),
        "openai-responses" => json!({"type": "response.completed", "response": {"usage": usage}}),
        "anthropic" => {
            json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage})
        }
        "gemini" => json!({"candidates": [{"finishReason": "STOP"}]}),
        "ollama" => json!({"done": true, "eval_count": tokens}),
        "bedrock" => json!({"stopReason": "end_turn", "usage": {"outputTokens": tokens}}),
        _ => {
            json!({"type": "message-end", "delta": {"finish_reason": "COMPLETE", "usage": {"tokens": usage}}})
        }
    };
    ("messageStop", event)
}

/// Cuts `body` into reads of random sizes.
pub(crate) fn split<'b>(mut body: &'b [u8], rng: &mut Rng) -> Vec<&'b [u8]> {
    let most = [2, 16, 300, 5000][rng.usize(..4)];
    std::iter::from_fn(|| {
        (!body.is_empty()).then(|| body.split_off(..rng.usize(..most).min(body.len())).unwrap())
    })
    .collect()
}

/// Changes, drops, adds or repeats a few bytes, mostly with those that mean something.
pub(crate) fn mutate(body: &[u8], rng: &mut Rng) -> Vec<u8> {
    const BYTES: &[u8] = b"\"\\{}[],: \n\r019-.eutn\x00\xE4\xFF";
    let mut body = body.to_vec();
    for _ in 0..rng.usize(1..4) {
        let (at, byte) = (rng.usize(..body.len().max(1)), BYTES[rng.usize(..BYTES.len())]);
        let span = at..body.len().min(at + [1, 1, 4, 200][rng.usize(..4)]);
        match rng.usize(..4) {
            0 => drop(body.splice(span, [byte])),
            1 => drop(body.drain(span)),
            2 => body.insert(at, byte),
            _ => drop(body.splice(at..at, body[span].to_vec())),
        }
    }
    body
}

/// How many cases a property gets. `TOKENWIRE_ROUNDS` multiplies it, for a longer hunt.
pub(crate) fn rounds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("TOKENWIRE_ROUNDS").map_or(1, |factor| factor.parse().unwrap())
}
