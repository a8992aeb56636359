use serde_json::{Value, json};
use tokenwire_core::*;

use crate::support::*;

#[test]
fn a_cut_stream_fails_and_keeps_its_text() {
    assert_reply(&chat(says("a")), "a", "STREAM_CLOSED");
    assert_reply(&chat(says("a") + &says("b")[..20]), "a", "STREAM_CLOSED");
    assert_reply(&chat(""), "", "STREAM_CLOSED");
}

#[test]
fn either_end_signal_completes_the_turn() {
    assert_reply(&chat(says("a") + &finish("stop")), "a", "stop");
    assert_reply(&chat(says("a") + &finish("stop") + "data: {\"usa"), "a", "stop");
    assert_reply(&chat(says("a") + DONE + &says("ignored")), "a", "stop");
}

#[test]
fn a_terminator_alone_is_an_empty_response() {
    assert_reply(&chat(DONE), "", "EMPTY_RESPONSE");
}

#[test]
fn an_error_inside_a_stream_is_classified_by_its_inner_code() {
    let cases = [
        (json!({"choices": [], "error": {"code": 502, "message": "m"}}), "SERVER"),
        (json!({"error": {"code": 429, "message": "m"}}), "RATE_LIMIT"),
        (json!({"error": {"code": "insufficient_quota", "message": "m"}}), "QUOTA"),
        (
            json!({"error": {"code": "context_length_exceeded", "message": "m"}}),
            "CONTEXT_WINDOW_EXCEEDED",
        ),
        (json!({"error_message": "m"}), "SERVER"),
        (json!({"choices": [{"error": {"code": 401, "message": "m"}}]}), "AUTH"),
        (json!({"base_resp": {"status_code": 1008, "status_msg": "m"}}), "QUOTA"),
    ];
    for (event, code) in cases {
        let reply = chat(says("a") + &finish("stop") + &sse([event]) + DONE);
        assert_reply(&reply, "a", code);
        assert_eq!(failure(&reply).message, "m");
    }
}

#[test]
fn an_empty_or_successful_error_envelope_is_no_failure() {
    let events = [
        json!({"error": null}),
        json!({"error": ""}),
        json!({"error": {}}),
        json!({"base_resp": {"status_code": 0}}),
    ];
    assert_reply(&chat(says("a") + &sse(events) + DONE), "a", "stop");
}

#[test]
fn a_typed_overload_is_retryable_and_opens_no_block() {
    let start = json!({"type": "message_start", "message": {"id": "m"}});
    let cases = [
        (
            "anthropic",
            json!({"type": "error", "error": {"type": "overloaded_error", "message": "Busy \"now\""}}),
        ),
        (
            "openai-responses",
            json!({"type": "error", "code": "server_is_overloaded", "message": "Busy \"now\""}),
        ),
    ];
    for (dialect, error) in cases {
        let reply = decode(dialect, sse([start.clone()]) + "event: error\n" + &sse([error]));
        assert_eq!(*failure(&reply), Failure::new(ErrorCode::Server, "Busy \"now\""));
        assert_eq!(reply.blocks, []);
    }
    let reply =
        decode("bedrock", frame("exception", "throttlingException", &json!({"message": "m"})));
    assert_eq!(*failure(&reply), Failure::new(ErrorCode::RateLimit, "m"));
    assert_eq!(failure(&decode("ollama", "{\"error\":\"m\"}\n")).message, "m");
}

#[test]
fn a_providers_message_is_cut_to_2000_characters() {
    let reply = chat(sse([json!({"error": "é".repeat(2001)})]));
    assert_eq!(failure(&reply).message.chars().count(), 2000);
}

#[test]
fn an_empty_or_null_finish_reason_is_absent() {
    assert_reply(&chat(says("a") + &finish("")), "a", "STREAM_CLOSED");
    let late = sse([json!({"choices": [{"finish_reason": null}]})]);
    assert_reply(&chat(says("a") + &finish("length") + &finish("") + &late), "a", "max-tokens");
}

#[test]
fn finish_reasons_are_an_open_set() {
    for (word, expected) in
        [("eos", "stop"), ("error", "SERVER"), ("content_filter", "CONTENT_FILTER")]
    {
        assert_reply(&chat(says("a") + &finish(word)), "a", expected);
    }
    assert_eq!(
        chat(says("a") + &finish("tired")).finish,
        Some(FinishReason::Other { wire: "tired".into() })
    );
}

#[test]
fn tool_use_follows_from_the_calls_and_never_hides_a_limit() {
    let call = deltas([
        json!({"tool_calls": [{"id": "a", "function": {"name": "f", "arguments": "{}"}}]}),
    ]);
    assert_eq!(ending(&chat(call.clone() + &finish("stop"))), "tool-calls");
    assert_eq!(ending(&chat(call + &finish("length"))), "max-tokens");
    assert_eq!(ending(&chat(says("a") + &finish("tool_calls"))), "stop");
}

#[test]
fn one_event_may_hold_a_whole_reply() {
    let call = |name| json!({"id": name, "function": {"name": name, "arguments": "{}"}});
    let delta = json!({"tool_calls": [call("f"), call("g")], "content": "t", "reasoning": "r"});
    let reply = chat(sse([json!({"choices": [{"finish_reason": "tool_calls", "delta": delta}]})]));
    let kinds =
        Vec::from_iter(blocks(&reply).as_array().unwrap().iter().map(|b| b["type"].clone()));
    assert_eq!(kinds, ["reasoning", "text", "tool-call", "tool-call"]);
}

#[test]
fn the_first_id_and_model_that_are_not_empty_are_kept() {
    let named = |id, model| json!({"id": id, "model": model, "choices": []});
    let origin =
        chat(sse([named("", ""), named("a", "m"), named("b", "n")]) + &says("a") + DONE).origin;
    assert_eq!(json!(origin), json!({"route": "route", "model": "m", "responseId": "a"}));
}

#[test]
fn a_candidate_with_no_content_gives_a_typed_outcome() {
    let faulty = json!({"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL", "finishMessage": "bad call"}]});
    assert_eq!(
        *failure(&decode("gemini", sse([faulty]))),
        Failure::new(ErrorCode::Server, "bad call")
    );
    let blocked =
        |why| ending(&decode("gemini", sse([json!({"promptFeedback": {"blockReason": why}})])));
    assert_eq!([blocked("SAFETY"), blocked("OTHER")], ["CONTENT_FILTER", "SERVER"]);
}

#[test]
fn aborting_closes_the_open_blocks() {
    let (mut decoder, mut seen) = (Decoder::new(dialect("openai-chat")), Vec::new());
    decoder.feed(says("a").as_bytes(), |_| {});
    let failure = Failure::new(ErrorCode::Aborted, "cancelled");
    decoder.abort(failure.clone(), |event| seen.push(format!("{event:?}")));
    decoder.end(|event| panic!("{event:?} after the finish"));
    let expected = [Event::BlockEnd { index: 0 }, Event::Finish(FinishReason::Aborted { failure })];
    assert_eq!(seen, expected.map(|event| format!("{event:?}")));
}

fn usage(dialect: &str, events: impl IntoIterator<Item = Value>) -> Value {
    json!(decode(dialect, sse(events)).usage)
}

#[test]
fn usage_is_found_in_any_of_its_places_and_is_otherwise_unknown() {
    let counts = json!({"prompt_tokens": 3, "completion_tokens": 4.0});
    for event in [
        json!({"usage": counts}),
        json!({"choices": [{"usage": counts}]}),
        json!({"x_groq": {"usage": counts}}),
    ] {
        assert_eq!(usage("openai-chat", [event]), json!({"inputTokens": 3, "outputTokens": 4}));
    }
    assert_eq!(usage("openai-chat", [json!({"id": "a", "usage": null})]), Value::Null);
}

#[test]
fn running_totals_overwrite_field_by_field() {
    let start = json!({"type": "message_start", "message": {"usage": {"input_tokens": 9, "output_tokens": 1}}});
    let delta = |count| json!({"type": "message_delta", "usage": {"output_tokens": count}});
    assert_eq!(
        usage("anthropic", [start, delta(5), delta(7)]),
        json!({"inputTokens": 9, "outputTokens": 7})
    );
}

#[test]
fn input_counts_are_disjoint_and_output_includes_reasoning() {
    let report = |cached, total| {
        let counts = json!({"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": total,
            "prompt_tokens_details": {"cached_tokens": cached}, "completion_tokens_details": {"reasoning_tokens": 3}});
        let usage = usage("openai-chat", [json!({"usage": counts})]);
        json!([usage["inputTokens"], usage["outputTokens"]])
    };
    assert_eq!(
        [report(4, 15), report(4, 18), report(11, 15)],
        [json!([6, 5]), json!([6, 8]), json!([0, 5])]
    );
    let counts = json!({"promptTokenCount": 10, "cachedContentTokenCount": 4, "candidatesTokenCount": 5, "thoughtsTokenCount": 3});
    assert_eq!(
        usage("gemini", [json!({"usageMetadata": counts})]),
        json!({"inputTokens": 6, "cacheReadTokens": 4, "outputTokens": 8, "reasoningTokens": 3})
    );
}

#[test]
fn overflow_is_known_by_its_wording_and_throttling_is_not_overflow() {
    let overflows = [
        "context_length_exceeded",
        "Your input exceeds the context window of this model",
        "This model's maximum context length is 8192 tokens",
        "prompt is too long: 9 tokens > 8 maximum",
        "The input token count (9) exceeds the maximum",
        "Input is too long for requested model.",
        "maximum prompt length is 8",
        "Please reduce the length of the messages",
        "The input is longer than the model's context length",
        "the request exceeds the available context size",
        "exceeded model token limit",
        "Range of input length should be [1, 8]",
    ];
    for wording in overflows {
        assert_eq!(
            ErrorCode::classify(Some(400), &[wording]),
            ErrorCode::ContextWindowExceeded,
            "{wording}"
        );
        assert_eq!(ErrorCode::classify(Some(429), &[wording]), ErrorCode::RateLimit, "{wording}");
    }
    assert_eq!(
        ErrorCode::classify(None, &["Too many tokens per minute, over the limit"]),
        ErrorCode::RateLimit
    );
    assert_eq!(ErrorCode::classify(Some(400), &["API key not valid."]), ErrorCode::Auth);
}
