use serde_json::{Value, json};
use tokenwire_core::{Chunk, ProtocolChecker};

fn verdict(chunks: &[&Value]) -> Result<(), (usize, &'static str)> {
    let mut checker = ProtocolChecker::new();
    let chunks =
        chunks.iter().map(|chunk| serde_json::from_str::<Chunk>(&chunk.to_string()).unwrap());
    let checked = { chunks }.try_for_each(|chunk| checker.check(&chunk)).and(checker.end());
    checked.map_err(|violation| (violation.position, violation.problem))
}

#[test]
fn the_checker_points_at_the_chunk_that_breaks_a_rule() {
    let start = &json!({"type": "block-start", "index": 0, "blockType": "text"});
    let delta = &json!({"type": "text-delta", "index": 0, "text": "a"});
    let thought = &json!({"type": "reasoning-delta", "index": 0, "text": "a"});
    let end = &json!({"type": "block-end", "index": 0, "block": {"type": "text", "text": "a"}});
    let usage = &json!({"type": "usage", "usage": {"inputTokens": 1, "outputTokens": 1}});
    let [stop, calls] =
        &["stop", "tool-calls"].map(|kind| json!({"type": "finish", "reason": {"kind": kind}}));
    assert_eq!(verdict(&[start, delta, end, usage, stop]), Ok(()));
    let cases: [(&[&Value], _); 9] = [
        (&[start, start], (1, "count up")),
        (&[start, thought], (1, "this kind")),
        (&[start, end], (1, "join")),
        (&[start, usage, delta], (2, "usage")),
        (&[start, stop], (1, "must end")),
        (&[stop], (0, "EMPTY_RESPONSE")),
        (&[start, delta, end, calls], (3, "needs a call")),
        (&[start, delta, end, stop, stop], (4, "follow the finish")),
        (&[start, delta, end], (3, "without a finish")),
    ];
    for (chunks, (position, words)) in cases {
        let found = verdict(chunks).unwrap_err();
        assert!(found.0 == position && found.1.contains(words), "{found:?}");
    }
}
