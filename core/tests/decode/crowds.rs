//! More blocks open at once than fixed storage holds, which growing storage finds through an index.

use fastrand::Rng;
use serde_json::{Value, json};
use tokenwire_core::*;

use crate::samples::rounds;
use crate::support::*;

/// Checks that the memo changes nothing.
fn decode_growing(name: &str, body: &str) -> Vec<Chunk> {
    let decode = |memo| {
        let options = options(|options| options.memo = memo);
        chunks(Decoder::new(dialect(name)).options(options), [body.as_bytes()])
    };
    let found = decode(true);
    assert_eq!(found, decode(false));
    found
}

/// Which of `count` blocks each delta goes to: to all in turn, and then to any, often twice.
fn turns(count: usize, rng: &mut Rng) -> Vec<usize> {
    let later = (0..200).flat_map(|_| vec![rng.usize(..count); rng.usize(1..4)]);
    (0..count).chain(later).collect()
}

#[test]
fn each_fragment_finds_its_call_by_index_by_id_or_as_the_latest() {
    for seed in rounds(20) {
        let rng = &mut Rng::with_seed(seed);
        let (mut expected, mut latest) = (vec![String::new(); rng.usize(9..40)], 0);
        let fragments = turns(expected.len(), rng).into_iter().enumerate().map(|(nth, call)| {
            let (id, is_new, piece) = (format!("id{call}"), expected[call].is_empty(), nth % 9 + 1);
            let mut fragment = match rng.usize(..4) {
                _ if is_new => json!({"index": call, "id": id, "function": {"name": "f"}}),
                0 => json!({"id": id}),
                1 => json!({"index": call, "id": id}),
                2 if call == latest => json!({}),
                _ => json!({"index": call}),
            };
            fragment["function"]["arguments"] = piece.to_string().into();
            expected[call] += &piece.to_string();
            latest = call;
            json!({"tool_calls": [fragment]})
        });
        let body = deltas(fragments) + DONE;
        let chunks = decode_growing("openai-chat", &body);
        let reply = Reply::from_iter(&chunks);
        assert_eq!(Vec::from_iter(reply.tool_calls().map(|call| &*call.arguments)), expected);
        assert!(ends(&chunks).into_iter().eq(0..expected.len()));
    }
}

#[test]
fn blocks_end_when_the_wire_says_and_the_reply_has_them_in_order() {
    for seed in rounds(20) {
        let rng = &mut Rng::with_seed(seed);
        let mut expected = vec![String::new(); rng.usize(9..40)];
        let mut events = Vec::new();
        for (nth, index) in turns(expected.len(), rng).into_iter().enumerate() {
            let key = ["text", "thinking", "partial_json"][index % 3];
            let piece = (nth % 9 + 1).to_string();
            events.push(event("delta", index, json!({key: piece})));
            expected[index] += &piece;
        }
        let mut order = Vec::from_iter(0..expected.len());
        rng.shuffle(&mut order);
        events.extend(order.iter().map(|&index| event("stop", index, json!({}))));
        events.push(json!({"type": "message_stop"}));

        let chunks = decode_growing("anthropic", &sse(events));
        assert_eq!(ends(&chunks), order);
        let found = Reply::from_iter(&chunks).blocks.into_iter().map(|block| match block {
            Block::Text { text, .. } | Block::Reasoning { text, .. } => text,
            Block::ToolCall(call) => call.arguments,
            other => panic!("{other:?}"),
        });
        assert_eq!(Vec::from_iter(found.map(String::from)), expected);
    }
}

#[test]
fn calls_with_no_arguments_wait_for_the_end_however_many() {
    let call = |nth| {
        let block = json!({"type": "tool_use", "id": format!("id{nth}"), "name": "f"});
        let start = json!({"type": "content_block_start", "index": 0, "content_block": block});
        [start, event("stop", 0, json!({}))]
    };
    let body = sse((0..30).flat_map(call).chain([json!({"type": "message_stop"})]));
    let reply = Reply::from_iter(&decode_growing("anthropic", &body));
    let found = reply.tool_calls().map(|call| format!("{} {}", call.id, call.arguments));
    assert!(found.eq((0..30).map(|nth| format!("id{nth} {{}}"))));
}

fn event(kind: &str, index: usize, delta: Value) -> Value {
    json!({"type": format!("content_block_{kind}"), "index": index, "delta": delta})
}

fn ends(chunks: &[Chunk]) -> Vec<usize> {
    let end = |chunk: &Chunk| match chunk {
        Chunk::BlockEnd { index, .. } => Some(*index as usize),
        _ => None,
    };
    chunks.iter().filter_map(end).collect()
}
