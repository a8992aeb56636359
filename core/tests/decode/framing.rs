use fastrand::Rng;
use serde_json::json;
use tokenwire_core::{Decoder, Event};

use crate::samples::rounds;
use crate::support::*;

#[test]
fn a_character_may_be_cut_by_a_read() {
    assert_reply(&chat(says("中é😀") + DONE), "中é😀", "stop");
}

#[test]
fn one_byte_order_mark_is_dropped_and_later_ones_are_text() {
    assert_reply(&chat(format!("\u{FEFF}{}{DONE}", says("\u{FEFF}a"))), "\u{FEFF}a", "stop");
    let line = r#"{"message":{"content":"a"},"done":true}"#;
    assert_reply(&decode("ollama", format!("\u{FEFF}\r\n{line}\r\n\r\n")), "a", "stop");
}

#[test]
fn the_space_is_optional_and_line_ends_may_be_mixed() {
    let event = |text, end| says(text).replace("\n\n", end);
    let body = [event("a", "\r\n\r\n"), event("b", "\r\r"), event("c", "\n\r\n")].concat();
    assert_reply(&chat(body.replace("data: ", "data:") + DONE), "abc", "stop");
}

#[test]
fn data_lines_join() {
    let body = "data: {\"choices\":[{\"delta\":\ndata: {\"content\":\"a\"}\nid: 1\ndata: }]}\n\n";
    assert_reply(&chat(body.to_owned() + DONE), "a", "stop");
}

#[test]
fn a_last_event_needs_no_blank_line() {
    for end in [finish("stop"), DONE.into()] {
        assert_reply(&chat(says("a") + end.trim_end()), "a", "stop");
    }
}

#[test]
fn frames_without_content_are_skipped() {
    let noise =
        ": ping\n\ndata:\n\ndata: {\"type\":\"keepalive\"}\n\nevent: ping\n\ndata: null\n\n";
    assert_reply(&chat([noise, &says("a"), noise, &says("b"), DONE].concat()), "ab", "stop");
}

#[test]
fn an_error_field_is_a_failure_though_the_terminator_follows() {
    let reply = chat(says("a") + "error: {\"code\":400,\"message\":\"no slot\"}\n\n" + DONE);
    assert_reply(&reply, "a", "INVALID_REQUEST");
    assert_eq!((&*failure(&reply).message, failure(&reply).status), ("no slot", Some(400)));
}

#[test]
fn an_error_event_need_not_be_json() {
    let reply = chat(says("a") + "event: error\ndata: upstream gone\n\n");
    assert_reply(&reply, "a", "SERVER");
    assert_eq!(failure(&reply).message, "upstream gone");
}

#[test]
fn a_surrogate_pair_may_span_deltas_and_a_lone_half_is_replaced() {
    let raw = |text| says("@").replace('@', text);
    let body = ["a", "b", r"c\ud83d", r"\ude00", r"\ud83d", "d", r"\ude00", r"\ud83d"].map(raw);
    assert_reply(&chat(body.concat() + DONE), "abc😀\u{FFFD}d\u{FFFD}\u{FFFD}", "stop");
}

#[test]
fn keys_may_be_escaped_and_in_any_order() {
    let body = "data: {\"delta\":{\"t\\u0065xt\":\"a\"},\"index\":0,\"type\":\"content_block_\\u0064elta\"}\n\n";
    let end = sse([json!({"type": "message_stop"})]);
    assert_reply(&decode("anthropic", body.to_owned() + &end), "a", "stop");
}

#[test]
fn a_body_of_another_kind_is_named() {
    let cases: [(&[u8], _); 6] = [
        (b"\x1f\x8b\x08\0", "gzip"),
        (b"\n<!DOCTYPE html><title>524</title>", "HTML"),
        (b"\xff\xfed\0a\0", "UTF-16"),
        (b"Bad Gateway", "not in this dialect"),
        (b"{\"id\":\"a\",\"status\":\"ok\"}", "not in this dialect"),
        (b"data: {\"candidates\":[]}\n\n", "not in this dialect"),
    ];
    for (body, cause) in cases {
        let reply = chat(body);
        assert_reply(&reply, "", "MALFORMED_RESPONSE");
        assert!(failure(&reply).message.contains(cause), "{reply:?}");
    }
}

#[test]
fn a_whole_completion_gives_the_same_reply_as_a_stream() {
    let message = json!({"content": "a", "reasoning_content": "r"});
    let body = json!({"object": "chat.completion", "choices": [{"message": message}]});
    assert_eq!(chat(format!("{body:#}")), chat(deltas([message]) + DONE));
}

#[test]
fn a_stream_that_repeats_its_whole_message_counts_only_deltas() {
    let event = |delta, all| json!({"object": "chat.completion", "choices": [{"delta": {"content": delta}, "message": {"content": all}}]});
    assert_reply(&chat(sse([event("a", "a"), event("b", "ab")]) + DONE), "ab", "stop");
}

#[test]
fn an_array_of_events_is_a_stream() {
    let part = |text| json!({"parts": [{"text": text}]});
    let body = json!([{"candidates": [{"content": part("a")}]},
                      {"candidates": [{"content": part("b"), "finishReason": "STOP"}]}]);
    assert_reply(&decode("gemini", format!("{body:#}")), "ab", "stop");
}

#[test]
fn a_malformed_event_emits_nothing_and_ends_the_stream_unless_it_is_skipped() {
    let body = [says("a"), says("x").replace("]}", "]},"), says("b"), DONE.into()].concat();
    assert_reply(&chat(&body), "a", "MALFORMED_RESPONSE");
    let skipping = options(|options| options.skip_malformed = true);
    assert_reply(&decode_with("openai-chat", skipping, &body), "ab", "stop");
    let mut decoder = tokenwire_core::Decoder::new(dialect("openai-chat")).options(skipping);
    decoder.feed(body.as_bytes(), |_| {});
    assert_eq!(decoder.skipped(), 1);

    let line = |text| format!("{}\n", json!({"message": {"content": text}}));
    let body = [&line("a"), "{\"message\":{\n", &line("b"), "{\"done\":true}"].concat();
    assert_reply(&decode("ollama", &body), "a", "MALFORMED_RESPONSE");
    assert_reply(&decode_with("ollama", skipping, &body), "ab", "stop");
}

#[test]
fn bytes_that_are_not_utf8_are_named() {
    let body = (says("a") + &says("@"))
        .bytes()
        .map(|b| if b == b'@' { 0xFF } else { b })
        .collect::<Vec<_>>();
    assert!(failure(&chat(body)).message.contains("UTF-8"));
}

#[test]
fn any_damage_to_a_binary_frame_is_caught() {
    let delta =
        |text| ("contentBlockDelta", json!({"contentBlockIndex": 0, "delta": {"text": text}}));
    let (sound, next) = (frames(["a", "b", "c"].map(delta)), frames([delta("d")]));
    for at in 0..next.len() {
        let mut body = [&*sound, &next].concat();
        body[sound.len() + at] ^= 1;
        assert_reply(&decode("bedrock", body), "abc", "MALFORMED_RESPONSE");
    }
}

/// Short and long, so that each kind of piece meets the edges of the blocks and the buffers.
fn any_string(rng: &mut Rng) -> Vec<u8> {
    const PIECES: &str =
        r#"a|plain words |é|中|😀|\n|\"|\\|\/|\u003c|\u00E9|\u4e2d|\ud83d\ude00|\u0000"#;
    let pieces = Vec::from_iter(PIECES.split('|'));
    let (count, kinds) = ([3, 30, 400][rng.usize(..3)], rng.usize(1..=pieces.len()));
    (0..rng.usize(1..count)).flat_map(|_| pieces[rng.usize(..kinds)].bytes()).collect()
}

#[test]
fn any_mix_of_escapes_gives_the_text_or_the_refusal_that_serde_json_does() {
    const FAULTS: [&[u8]; 7] =
        [b"\xFF", b"\xE4\xB8", b"\x80", b"\t", br"\u00g0", br"\u+123", br"\x"];
    let event = |string: &[u8]| {
        [br#"data: {"choices":[{"delta":{"content":""#, string, b"\"}}]}\n\n"].concat()
    };
    let text = |string: &[u8]| serde_json::from_slice::<String>(&[b"\"", string, b"\""].concat());
    for seed in rounds(300) {
        let rng = &mut Rng::with_seed(seed);
        let strings = [(); 4].map(|()| any_string(rng));
        let faulty =
            [&any_string(rng), FAULTS[rng.usize(..FAULTS.len())], &any_string(rng)].concat();
        assert!(text(&faulty).is_err());
        let body = Vec::from_iter(strings.iter().chain([&faulty]).flat_map(|string| event(string)));
        let expected = String::from_iter(strings.iter().map(|string| text(string).unwrap()));
        assert_reply(&chat(body), &expected, "MALFORMED_RESPONSE");
    }
}

#[test]
fn an_event_of_any_size_is_given_by_the_small_read_that_ends_it() {
    let event = |name, text: &str| match name {
        "openai-chat" => says(text).into_bytes(),
        "ollama" => format!("{}\n", json!({"message": {"content": text}})).into_bytes(),
        _ => frames([("contentBlockDelta", json!({"delta": {"text": text}}))]),
    };
    for name in ["openai-chat", "ollama", "bedrock"] {
        for read in [1, 2, 7, 63, 64] {
            let mut decoder = Decoder::new(dialect(name));
            for size in [1, 5, 16_300, 16_384, 50_000, 1] {
                let (text, mut given) = ("a".repeat(size), String::new());
                for bytes in event(name, &text).chunks(read) {
                    decoder.feed(bytes, |event| {
                        if let Event::TextDelta { text, .. } = event {
                            given += text;
                        }
                    });
                }
                assert!(given == text, "{name}: {size} bytes in reads of {read}");
            }
        }
    }
}
