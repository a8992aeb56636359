use serde_json::json;
use tokenwire_core::*;

use crate::support::*;

/// Repeats `read` until the reply ends, and gives the failure and how many bytes that took.
fn feed_endlessly(
    name: &str,
    options: DecodeOptions,
    start: &[u8],
    read: &[u8],
) -> (String, usize) {
    let (mut decoder, mut fed) = (Decoder::new(dialect(name)).options(options), 0);
    let mut cause = String::new();
    decoder.feed(start, |_| {});
    while !decoder.is_finished() {
        fed += read.len();
        assert!(fed < 8 << 20, "no limit stopped it");
        decoder.feed(read, |event| {
            if let Event::Finish(FinishReason::Error { failure }) = event {
                cause = failure.to_string();
            }
        });
    }
    (cause, fed)
}

#[test]
fn an_endless_line_is_refused() {
    let limit = options(|options| options.max_event_bytes = 100_000);
    let starts = [
        ("openai-chat", "data: {\"a\":\""),
        ("openai-chat", ": "),
        ("openai-chat", "error: "),
        ("ollama", "{\"a\":\""),
    ];
    for (name, start) in starts {
        let (cause, fed) = feed_endlessly(name, limit, start.as_bytes(), &[b'a'; 1000]);
        assert_eq!((&*cause, fed), ("LIMIT_EXCEEDED: an event is over the size limit", 100_000));
    }
}

#[test]
fn a_frame_that_claims_a_huge_size_is_refused_at_once() {
    let mut prelude = [u32::MAX, 0].map(u32::to_be_bytes).concat();
    prelude.extend(crc32fast::hash(&prelude).to_be_bytes());
    let sound = frames([("messageStart", json!({}))]);
    let (cause, fed) = feed_endlessly("bedrock", DecodeOptions::default(), &sound, &prelude);
    assert_eq!((&*cause, fed), ("LIMIT_EXCEEDED: an event is over the size limit", prelude.len()));
}

#[test]
fn an_endless_reply_is_refused() {
    let limit = options(|options| options.max_reply_bytes = 1000);
    let details = json!({"reasoning_details": [{"signature": "abc"}]});
    for event in [says("abc"), deltas([details]), deltas([json!({"annotations": [{"a": 1}]})])] {
        let (cause, _) = feed_endlessly("openai-chat", limit, b"", event.as_bytes());
        assert_eq!(cause, "LIMIT_EXCEEDED: the reply is over the size limit");
    }
}

#[test]
fn thousands_of_blocks_are_refused() {
    let two_blocks = deltas([json!({"reasoning": "r", "content": "t"})]);
    let (cause, fed) =
        feed_endlessly("openai-chat", DecodeOptions::default(), b"", two_blocks.as_bytes());
    assert_eq!(
        (&*cause, fed / two_blocks.len()),
        ("LIMIT_EXCEEDED: the reply has too many blocks", 2049)
    );
}

#[test]
fn blocks_that_are_not_reported_count_too() {
    let start = |index| json!({"type": "content_block_start", "index": index, "content_block": {"type": "own"}});
    let limit = options(|options| (options.max_blocks, options.extras) = (5, false));
    assert_eq!(ending(&decode_with("anthropic", limit, sse((0..6).map(start)))), "LIMIT_EXCEEDED");
}

#[test]
fn deep_nesting_is_refused() {
    let nested = |depth| format!("data: {{\"a\":{}{}}}\n\n", "[".repeat(depth), "]".repeat(depth));
    assert_reply(&chat(says("a") + &nested(127) + DONE), "a", "stop");
    assert_reply(&chat(says("a") + &nested(128) + DONE), "a", "LIMIT_EXCEEDED");
}

fn with_scratch(name: &str, size: usize, body: &str) -> Reply {
    let mut scratch = vec![0; size];
    let decoder = Decoder::with_scratch(dialect(name), &mut scratch);
    Reply::from_iter(&chunks(
        decoder.options(options(|o| o.extras = false)),
        body.as_bytes().chunks(16),
    ))
}

#[test]
fn fixed_storage_follows_the_wanted_values_and_not_the_event() {
    let long = "line\n".repeat(1000);
    let delta = json!({"type": "response.output_text.delta", "output_index": 0, "delta": "line\n", "padding": long});
    let done = json!({"type": "response.output_item.done", "output_index": 0, "item": {"type": "message", "content": [{"text": long}]}});
    let body =
        sse(vec![delta; 1000].into_iter().chain([done, json!({"type": "response.completed"})]));
    assert_reply(&with_scratch("openai-responses", 64, &body), &long, "stop");
}

#[test]
fn a_needless_value_gives_way_to_a_needed_one() {
    let item = json!({"arguments": "x".repeat(60), "type": "mcp_call"});
    let done = json!({"item": item, "output_index": 0, "type": "response.output_item.done"});
    let text = json!({"type": "response.output_text.delta", "output_index": 1, "delta": "a"});
    let body = sse([done, text, json!({"type": "response.completed"})]);
    assert_reply(&with_scratch("openai-responses", 64, &body), "a", "stop");
}

#[test]
fn a_wanted_value_past_the_scratch_is_an_error_and_never_cut_text() {
    let body = says("a") + &says(&"b".repeat(65)) + DONE;
    assert_reply(&with_scratch("openai-chat", 64, &body), "a", "LIMIT_EXCEEDED");
    assert_eq!(with_scratch("openai-chat", 65, &body).text().len(), 66);
}

#[test]
fn growing_storage_takes_more_calls_than_fixed_storage() {
    let call =
        |index| json!({"index": index, "id": index, "function": {"name": "f", "arguments": "{}"}});
    let at_once = deltas([json!({"tool_calls": Vec::from_iter((0..50).map(call))})]) + DONE;
    let one_by_one = deltas((0..50).map(|index| json!({"tool_calls": [call(index)]}))) + DONE;
    for body in [at_once, one_by_one] {
        let reply =
            Reply::from_iter(&chunks(Decoder::new(dialect("openai-chat")), [body.as_bytes()]));
        assert_eq!(reply.tool_calls().count(), 50);
        assert_eq!(ending(&with_scratch("openai-chat", 4096, &body)), "LIMIT_EXCEEDED");
    }
}

#[test]
fn text_that_is_searched_for_tags_is_refused_whole_at_the_reply_limit() {
    let options = options(|options| {
        (options.think_tags, options.max_reply_bytes) = (ThinkTags::Split, 100);
    });
    let reply = decode_with("openai-chat", options, says(&"line\n".repeat(30)));
    assert_reply(&reply, "", "LIMIT_EXCEEDED");
}
