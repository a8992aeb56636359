//! Hostile input at the default limits, under a cap on the heap.

use serde_json::json;
use tokenwire_core::*;

use crate::support::*;

const MIB: usize = 1 << 20;

/// Decodes `reads` until the reply ends, and checks how it ends and the most heap that it held.
#[track_caller]
fn assert_capped<'r>(reads: impl IntoIterator<Item = &'r str>, expected: &str, cap: usize) {
    let mut reply = Reply::default();
    let counted = allocation_counter::measure(|| {
        let (mut decoder, mut assembler) =
            (Decoder::new(dialect("openai-chat")), Assembler::new("route", ""));
        for read in reads {
            decoder.feed(read.as_bytes(), |event| {
                assembler.push(event, |chunk| reply.push(&chunk));
            });
            if decoder.is_finished() {
                break;
            }
        }
    });
    assert_eq!(ending(&reply), expected);
    assert!(counted.bytes_max <= cap as u64, "{} bytes", counted.bytes_max);
}

/// `start`, and then twice as much of `piece` as any default limit allows.
fn endless<'r>(start: &'r str, piece: &'r str) -> impl Iterator<Item = &'r str> {
    [start].into_iter().chain(std::iter::repeat_n(piece, 128 * MIB / piece.len()))
}

#[test]
fn an_endless_line_that_nothing_wants_is_not_kept() {
    let piece = "a".repeat(MIB);
    for start in ["data: {\"padding\":\"", ": ", "error: "] {
        assert_capped(endless(start, &piece), "LIMIT_EXCEEDED", MIB);
    }
}

// The counter sees a buffer that doubles as both the old one and the new.
#[test]
fn an_endless_value_holds_a_small_multiple_of_the_limit() {
    let (start, piece) = (r#"data: {"choices":[{"delta":{"content":""#, "a".repeat(MIB));
    let limit = DecodeOptions::default().max_event_bytes;
    assert_capped(endless(start, &piece), "LIMIT_EXCEEDED", 3 * limit);
}

#[test]
fn an_endless_reply_holds_a_small_multiple_of_the_limit() {
    let limit = DecodeOptions::default().max_reply_bytes;
    assert_capped(endless("", &says(&"a".repeat(MIB))), "LIMIT_EXCEEDED", 3 * limit);
}

#[test]
fn endless_nesting_is_not_kept() {
    let nested = format!("data: {{\"a\":{}\n\n", "[".repeat(MIB));
    assert_capped([&*nested], "LIMIT_EXCEEDED", MIB / 16);
}

#[test]
fn a_tool_index_of_four_billion_costs_no_more_than_any_other() {
    let function = json!({"name": "f", "arguments": "{}"});
    let call =
        deltas([json!({"tool_calls": [{"index": 4_000_000_000_u32, "function": function}]})]);
    assert_capped([&*call, DONE], "tool-calls", MIB / 16);
}

#[test]
fn thousands_of_open_calls_are_refused_in_little_memory() {
    let call = |index| json!({"tool_calls": [{"index": index, "function": {"name": "f"}}]});
    assert_capped([&*deltas((0..5000).map(call))], "LIMIT_EXCEEDED", 4 * MIB);
}

#[test]
fn a_long_model_name_is_not_copied_into_every_block() {
    let model = sse([json!({"model": "m".repeat(MIB / 16)})]);
    let block = deltas([json!({"reasoning_details": [{"data": "d"}]})]);
    assert_capped([&*model, &block.repeat(1000), DONE], "stop", 4 * MIB);
}
