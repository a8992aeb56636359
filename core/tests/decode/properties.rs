use fastrand::Rng;
use tokenwire_core::*;

use crate::samples::*;
use crate::support::*;

/// The plainest way to decode: one read, and no memo.
fn reference(name: &str, mut options: DecodeOptions, body: &[u8]) -> Vec<Chunk> {
    options.memo = false;
    chunks(Decoder::new(dialect(name)).options(options), [body])
}

fn assert_all_ways_agree(name: &str, options: DecodeOptions, body: &[u8], rng: &mut Rng) {
    let expected = reference(name, options, body);
    let context = || format!("{name} {options:?}\n{}", String::from_utf8_lossy(body));
    for (memo, reads) in [(true, vec![body]), (true, split(body, rng)), (false, split(body, rng))] {
        let mut options = options;
        options.memo = memo;
        let found = chunks(Decoder::new(dialect(name)).options(options), reads);
        assert!(found == expected, "memo {memo}: {}\n{found:?}\n{expected:?}", context());
    }
    // Fixed storage may refuse, but what it gives is never different or silently short.
    let mut scratch = vec![0; [24, 200, 4096][rng.usize(..3)]];
    let fixed = Decoder::with_scratch(dialect(name), &mut scratch).options(options);
    let found = chunks(fixed, split(body, rng));
    let (parts, wholes) = (streamed(&found), streamed(&expected));
    let (found, expected) = (Reply::from_iter(&found), Reply::from_iter(&expected));
    let content = |reply: &Reply| {
        let arguments = reply.tool_calls().map(|call| call.arguments.to_string());
        (reply.text(), reply.reasoning(), Vec::from_iter(arguments), reply.usage)
    };
    let message = |reply: &Reply| Some(reply.finish.as_ref()?.failure()?.message.to_string());
    // An error that overflows the scratch is still reported as that error, without its content.
    let cut_error = message(&found).zip(message(&expected)).is_some_and(|(a, b)| a != b);
    if cut_error || ending(&found) == "LIMIT_EXCEEDED" {
        // Blocks may interleave, so each is cut short by itself.
        assert!(parts.len() <= wholes.len(), "{}", context());
        for (part, whole) in parts.iter().zip(&wholes) {
            assert!(whole.starts_with(part.trim_end_matches('\u{FFFD}')), "{}", context());
        }
    } else {
        assert_eq!(content(&found), content(&expected), "{}", context());
        assert_eq!(message(&found), message(&expected), "{}", context());
    }
}

/// What each block's deltas join to. A whole call can differ from that, if its arguments were resent.
fn streamed(chunks: &[Chunk]) -> Vec<String> {
    let mut blocks = Vec::new();
    for chunk in chunks {
        match chunk {
            Chunk::BlockStart { .. } => blocks.push(String::new()),
            Chunk::TextDelta { index, text }
            | Chunk::ReasoningDelta { index, text }
            | Chunk::ToolCallDelta { index, arguments_delta: text, .. } => {
                blocks[*index as usize].push_str(text);
            }
            _ => {}
        }
    }
    blocks
}

fn any_options(rng: &mut Rng) -> DecodeOptions {
    options(|options| {
        (options.skip_malformed, options.extras) = (rng.bool(), rng.bool());
        match rng.usize(..12) {
            0 => options.max_event_bytes = rng.usize(..300),
            1 => options.max_reply_bytes = rng.usize(..100),
            2 => options.think_tags = ThinkTags::StartsInside,
            3 | 4 => options.think_tags = ThinkTags::Split,
            _ => {}
        }
    })
}

#[test]
fn generated_streams_decode_to_what_went_in() {
    for seed in rounds(40) {
        for name in DIALECTS {
            let sample = generate(name, &mut Rng::with_seed(seed));
            let reply = decode(name, &sample.body);
            assert_reply(&reply, &sample.text, "stop");
            assert_eq!(reply.reasoning(), sample.reasoning);
            assert_eq!(reply.usage.unwrap().output_tokens, sample.output_tokens);
        }
    }
}

#[test]
fn the_chunks_are_the_same_for_any_split_with_or_without_the_memo() {
    let mut rng = Rng::with_seed(1);
    for (name, body) in recordings() {
        assert_all_ways_agree(name, DecodeOptions::default(), &body, &mut rng);
        for _ in rounds(if body.len() < 30_000 { 3 } else { 0 }) {
            assert_all_ways_agree(name, any_options(&mut rng), &mutate(&body, &mut rng), &mut rng);
        }
    }
}

#[test]
fn damaged_streams_obey_the_protocol_and_decode_the_same_every_way() {
    for seed in rounds(300) {
        let rng = &mut Rng::with_seed(seed);
        for name in DIALECTS {
            let body = mutate(&generate(name, rng).body, rng);
            assert_all_ways_agree(name, any_options(rng), &body, rng);
        }
    }
}

#[test]
fn a_cut_anywhere_keeps_the_text_so_far_and_fails_unless_the_reply_had_ended() {
    let rng = &mut Rng::with_seed(2);
    let generated = DIALECTS.map(|name| (name, generate(name, rng).body));
    for (name, body) in recordings().into_iter().chain(generated) {
        let whole = Reply::from_iter(&reference(name, DecodeOptions::default(), &body));
        let ends_a_part = |&at: &usize| match name {
            "bedrock" => body[at..].starts_with(&[0, 0]),
            _ => body[at - 1] == b'\n',
        };
        // Each cut decodes the stream again, so of a long one only some are tried.
        let boundaries = Vec::from_iter((1..body.len()).filter(ends_a_part));
        let step = 1 + boundaries.len() / rounds(400).count();
        let boundaries = boundaries.iter().copied().step_by(step);
        for cut in boundaries.chain((0..20).map(|_| rng.usize(..body.len()))) {
            let (mut decoder, mut streamed) = (Decoder::new(dialect(name)), String::new());
            decoder.feed(&body[..cut], |event| {
                if let Event::TextDelta { text, .. } = event {
                    streamed += text;
                }
            });
            let reply = Reply::from_iter(&chunks(Decoder::new(dialect(name)), [&body[..cut]]));
            assert!(reply.text().starts_with(&streamed) && whole.text().starts_with(&reply.text()));
            if ending(&reply) != "STREAM_CLOSED"
                && whole.finish.as_ref().unwrap().failure().is_none()
            {
                assert_eq!(ending(&reply), ending(&whole), "{name} cut at {cut}");
                assert_eq!(
                    reply.tool_calls().count(),
                    whole.tool_calls().count(),
                    "{name} cut at {cut}"
                );
            }
        }
    }
}

#[test]
fn resent_arguments_that_a_small_scratch_cuts_short_agree_with_the_whole() {
    let piece = |text: &str| {
        let call = serde_json::json!({"index": 0, "function": {"arguments": text}});
        deltas([serde_json::json!({"tool_calls": [call]})])
    };
    let whole = format!(r#"{{"a":"{}"}}"#, "x".repeat(300));
    let body = piece(r#"{"a""#) + &piece(r#"{"a":"#) + &piece(&whole) + DONE;
    for seed in 0..20 {
        let rng = &mut Rng::with_seed(seed);
        assert_all_ways_agree("openai-chat", DecodeOptions::default(), body.as_bytes(), rng);
    }
}
