//! No result shows a miss, so a rule that switched the memo off would only make a dialect slow.

use alloc::format;

use crate::adapters::*;
use crate::{Adapter, Decoder, Dialect};

/// The payload's `@` stands for a counter.
fn assert_hits(dialect: &'static Dialect, payload: &str) {
    let (mut decoder, is_sse) =
        (Decoder::new(dialect), dialect.framing == crate::decode::dialect::Framing::Sse);
    let event = |nth: u32| {
        let payload = payload.replace('@', &format!("{nth}"));
        if is_sse { format!("data: {payload}\n\n") } else { payload + "\n" }
    };
    (1..5).for_each(|nth| decoder.feed(event(nth).as_bytes(), |_| ()));
    let (memo, last) = (decoder.memo.as_mut().unwrap(), event(100));
    let rest = memo.shape.replay(&mut decoder.body, last.as_bytes(), &mut memo.text, &mut |_| ());
    assert_eq!(rest, Some(&[][..]), "{payload}");
}

#[test]
fn the_usual_deltas_of_each_text_dialect_take_the_short_cut() {
    for delta in [
        r#""content":"a@""#,
        r#""reasoning_content":"a@""#,
        r#""reasoning":"a@""#,
        r#""tool_calls":[{"index":0,"function":{"arguments":"a@"}}]"#,
    ] {
        let choice = format!(r#"{{"index":0,"delta":{{{delta}}},"finish_reason":null}}"#);
        let event = format!(r#"{{"id":"i","model":"m","created":@,"choices":[{choice}]}}"#);
        assert_hits(OpenAiChat.dialect(), &event);
    }
    for kind in ["output_text", "reasoning_summary_text", "function_call_arguments"] {
        let rest = r#""sequence_number":@,"item_id":"i","output_index":0,"delta":"a@""#;
        let event = format!(r#"{{"type":"response.{kind}.delta",{rest}}}"#);
        assert_hits(OpenAiResponses.dialect(), &event);
    }
    for key in ["text", "thinking", "partial_json"] {
        let event =
            format!(r#"{{"type":"content_block_delta","index":0,"delta":{{"{key}":"a@"}}}}"#);
        assert_hits(Anthropic.dialect(), &event);
    }
    for thought in [true, false] {
        let content = format!(r#"{{"parts":[{{"text":"a@","thought":{thought}}}]}}"#);
        let usage = r#""usageMetadata":{"candidatesTokenCount":@}"#;
        let event = format!(r#"{{"candidates":[{{"content":{content}}}],{usage}}}"#);
        assert_hits(Gemini.dialect(), &event);
    }
    for key in ["content", "thinking"] {
        let event = format!(r#"{{"model":"m","message":{{"{key}":"a@"}},"done":false}}"#);
        assert_hits(Ollama::default().dialect(), &event);
    }
    for key in ["text", "thinking"] {
        let delta = format!(r#"{{"message":{{"content":{{"{key}":"a@"}}}}}}"#);
        let event = format!(r#"{{"type":"content-delta","index":0,"delta":{delta}}}"#);
        assert_hits(Cohere.dialect(), &event);
    }
}
