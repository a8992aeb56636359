//! Replies spelled as each dialect's home vendor spells them, with its padding and counters.

use fastrand::Rng;

use crate::content::quote;
use crate::{Content, Wire};

/// A generated reply.
#[derive(Clone, Debug)]
pub struct Generated {
    /// The response body.
    pub body: Vec<u8>,
    /// The text, or the tool call's arguments, that it carries.
    pub content: String,
}

/// A reply of about `deltas` deltas. The same arguments give the same bytes.
///
/// Gemini and Ollama send a tool call whole, so theirs has the same length in a single event.
pub fn generate(wire: Wire, content: Content, deltas: usize, seed: u64) -> Generated {
    let (most_tokens, write): (_, fn(&mut Body, &Reply)) = match wire {
        Wire::OpenAiChat => (1, openai_chat),
        Wire::OpenAiResponses => (1, openai_responses),
        Wire::Anthropic => (6, anthropic),
        Wire::Gemini => (40, gemini),
        Wire::Ollama => (1, ollama),
        Wire::Bedrock => (3, bedrock),
        Wire::Cohere => (1, cohere),
    };
    let mut body = Body { bytes: Vec::new(), rng: Rng::with_seed(seed) };
    let deltas = content.deltas(deltas, most_tokens, &mut body.rng);
    let reply = Reply {
        id: body.noise(24..25),
        is_call: content == Content::Arguments,
        quoted: deltas.iter().map(|delta| quote(delta)).collect(),
        whole: deltas.concat(),
    };
    write(&mut body, &reply);
    Generated { body: body.bytes, content: reply.whole }
}

struct Reply {
    id: String,
    is_call: bool,
    /// Each delta as a JSON string.
    quoted: Vec<String>,
    whole: String,
}

struct Body {
    bytes: Vec<u8>,
    rng: Rng,
}

/// `format!` for JSON, with `«` and `»` for its braces, which `format!` would want doubled.
macro_rules! json {
    ($($format:tt)*) => { format!($($format)*).replace('«', "{").replace('»', "}") };
}

impl Body {
    fn noise(&mut self, len: std::ops::Range<usize>) -> String {
        (0..self.rng.usize(len)).map(|_| self.rng.alphanumeric()).collect()
    }

    fn push(&mut self, text: &str) {
        self.bytes.extend(text.as_bytes());
    }

    /// An SSE event that names its type twice. Each of `members` starts with a comma.
    fn typed_event(&mut self, name: &str, members: &str) {
        self.push(&json!("event: {name}\ndata: «\"type\":\"{name}\"{members}»\n\n"));
    }

    fn aws_message(&mut self, name: &str, payload: &str) {
        let mut headers = Vec::new();
        for (key, value) in [
            (":event-type", name),
            (":content-type", "application/json"),
            (":message-type", "event"),
        ] {
            let string_of_this_length = [7, 0, value.len() as u8];
            let parts =
                [&[key.len() as u8], key.as_bytes(), &string_of_this_length, value.as_bytes()];
            headers.extend(parts.concat());
        }
        let lengths = [16 + headers.len() + payload.len(), headers.len()];
        let mut message = lengths.map(|len| (len as u32).to_be_bytes()).concat();
        message.extend(crc32fast::hash(&message).to_be_bytes());
        message.extend(headers);
        message.extend(payload.as_bytes());
        message.extend(crc32fast::hash(&message).to_be_bytes());
        self.bytes.extend(message);
    }
}

fn openai_chat(body: &mut Body, Reply { id, is_call, quoted, .. }: &Reply) {
    let mut chunk = |choices: &str, usage: &str| {
        let padding = body.noise(0..16);
        body.push(&json!(
            r#"data: «"id":"chatcmpl-{id}","object":"chat.completion.chunk","created":1774962817,"model":"gpt-5-mini","service_tier":"default","system_fingerprint":null,"choices":[{choices}],"usage":{usage},"obfuscation":"{padding}"»"#
        ));
        body.push("\n\n");
    };
    let mut choice = |delta: String, finish: &str| {
        let choice =
            json!(r#"«"index":0,"delta":«{delta}»,"logprobs":null,"finish_reason":{finish}»"#);
        chunk(&choice, "null");
    };
    if *is_call {
        let call = json!(
            r#"«"index":0,"id":"call_{id}","type":"function","function":«"name":"write_file","arguments":""»»"#
        );
        choice(json!(r#""role":"assistant","content":null,"tool_calls":[{call}]"#), "null");
        for delta in quoted {
            choice(json!(r#""tool_calls":[«"index":0,"function":«"arguments":{delta}»»]"#), "null");
        }
    } else {
        choice(json!(r#""role":"assistant","content":"","refusal":null"#), "null");
        for delta in quoted {
            choice(json!(r#""content":{delta}"#), "null");
        }
    }
    choice(String::new(), if *is_call { r#""tool_calls""# } else { r#""stop""# });
    let (output, total) = (quoted.len(), quoted.len() + 52);
    chunk(
        "",
        &json!(r#"«"prompt_tokens":52,"completion_tokens":{output},"total_tokens":{total}»"#),
    );
    body.push("data: [DONE]\n\n");
}

fn openai_responses(body: &mut Body, Reply { id, is_call, quoted, whole }: &Reply) {
    let paddings: Vec<_> = quoted.iter().map(|_| body.noise(0..16)).collect();
    let mut sequence = 0;
    let mut event = |name: &str, members: String| {
        let members = format!(r#",{members},"sequence_number":{sequence}"#);
        body.typed_event(&format!("response.{name}"), &members);
        sequence += 1;
    };
    let response = |status: &str, output: &str, usage: &str| {
        json!(
            r#""response":«"id":"resp_{id}","object":"response","created_at":1771352836,"status":"{status}","background":false,"error":null,"incomplete_details":null,"instructions":null,"max_output_tokens":null,"model":"gpt-5-mini","output":[{output}],"parallel_tool_calls":true,"reasoning":«"effort":"none","summary":null»,"store":false,"temperature":1.0,"text":«"format":«"type":"text"»»,"tool_choice":"auto","tools":[],"top_p":1.0,"usage":{usage},"metadata":«»»"#
        )
    };
    let item = |status: &str, value: &str| match is_call {
        true => json!(
            r#"«"id":"fc_{id}","type":"function_call","status":"{status}","arguments":{value},"call_id":"call_{id}","name":"write_file"»"#
        ),
        false => json!(
            r#"«"id":"msg_{id}","type":"message","status":"{status}","content":[«"type":"output_text","annotations":[],"text":{value}»],"role":"assistant"»"#
        ),
    };
    let (kind, field, place) = match is_call {
        true => ("function_call_arguments", "arguments", json!(r#""item_id":"fc_{id}""#)),
        false => (
            "output_text",
            "text",
            json!(r#""content_index":0,"item_id":"msg_{id}","logprobs":[]"#),
        ),
    };
    let (whole, output, total) = (quote(whole), quoted.len(), quoted.len() + 52);
    let (empty, done) = (item("in_progress", r#""""#), item("completed", &whole));

    event("created", response("in_progress", "", "null"));
    event("in_progress", response("in_progress", "", "null"));
    event("output_item.added", json!(r#""item":{empty},"output_index":0"#));
    for (delta, padding) in quoted.iter().zip(paddings) {
        let members =
            json!(r#""delta":{delta},{place},"obfuscation":"{padding}","output_index":0"#);
        event(&format!("{kind}.delta"), members);
    }
    event(&format!("{kind}.done"), json!(r#"{place},"output_index":0,"{field}":{whole}"#));
    event("output_item.done", json!(r#""item":{done},"output_index":0"#));
    let usage = json!(r#"«"input_tokens":52,"output_tokens":{output},"total_tokens":{total}»"#);
    event("completed", response("completed", &done, &usage));
}

fn anthropic(body: &mut Body, Reply { id, is_call, quoted, .. }: &Reply) {
    let mut event = |name: &str, members: String| {
        let padding = " ".repeat(body.rng.usize(..16));
        body.typed_event(name, &(members + &padding));
    };
    let (block, kind, stop) = match is_call {
        true => (
            json!(r#""tool_use","id":"toolu_{id}","name":"write_file","input":«»"#),
            r#""input_json_delta","partial_json""#,
            "tool_use",
        ),
        false => (json!(r#""text","text":"""#), r#""text_delta","text""#, "end_turn"),
    };
    let input = r#""input_tokens":52,"cache_creation_input_tokens":0,"cache_read_input_tokens":0"#;
    let output = quoted.len();

    let start = json!(
        r#","message":«"model":"claude-sonnet-4-5","id":"msg_{id}","type":"message","role":"assistant","content":[],"stop_reason":null,"stop_sequence":null,"usage":«{input},"output_tokens":1,"service_tier":"standard"»»"#
    );
    event("message_start", start);
    event("content_block_start", json!(r#","index":0,"content_block":«"type":{block}»"#));
    event("ping", String::new());
    for delta in quoted {
        event("content_block_delta", json!(r#","index":0,"delta":«"type":{kind}:{delta}»"#));
    }
    event("content_block_stop", json!(r#","index":0"#));
    let end = json!(
        r#","delta":«"stop_reason":"{stop}","stop_sequence":null»,"usage":«{input},"output_tokens":{output}»"#
    );
    event("message_delta", end);
    event("message_stop", String::new());
}

fn gemini(body: &mut Body, Reply { id, is_call, quoted, whole }: &Reply) {
    let parts = match is_call {
        true => vec![json!(r#""functionCall": «"name": "write_file","args": {whole}»"#)],
        false => quoted.iter().map(|delta| json!(r#""text": {delta}"#)).collect(),
    };
    for (sent, part) in (1..).zip(&parts) {
        let finish = if sent == parts.len() { r#""finishReason": "STOP","# } else { "" };
        let (output, total) = (sent * 21, sent * 21 + 52);
        body.push(&json!(
            r#"data: «"candidates": [«"content": «"parts": [«{part}»],"role": "model"»,{finish}"index": 0»],"usageMetadata": «"promptTokenCount": 52,"candidatesTokenCount": {output},"totalTokenCount": {total},"promptTokensDetails": [«"modality": "TEXT","tokenCount": 52»]»,"modelVersion": "gemini-2.5-flash","responseId": "{id}"»"#
        ));
        body.push("\r\n\r\n");
    }
}

fn ollama(body: &mut Body, Reply { id, is_call, quoted, whole }: &Reply) {
    let mut nanos = 0;
    let mut line = |message: String, done: &str| {
        nanos += body.rng.u64(15_000_000..25_000_000);
        let seconds = nanos / 1_000_000_000;
        let time =
            format!("{:02}:{:02}.{:09}", seconds / 60 % 60, seconds % 60, nanos % 1_000_000_000);
        // Go drops a fraction's trailing zeros, so the width varies.
        let time = time.trim_end_matches('0');
        body.push(&json!(
            r#"«"model":"qwen3:8b","created_at":"2026-04-07T16:{time}Z","message":«"role":"assistant","content":{message}»,"done":{done}»"#
        ));
        body.push("\n");
    };
    if *is_call {
        let call = json!(
            r#"«"id":"call_{id}","function":«"index":0,"name":"write_file","arguments":{whole}»»"#
        );
        line(json!(r#""","tool_calls":[{call}]"#), "false");
    } else {
        quoted.iter().for_each(|delta| line(delta.clone(), "false"));
    }
    let output = quoted.len();
    let done = json!(
        r#"true,"done_reason":"stop","total_duration":4883583458,"load_duration":1334875,"prompt_eval_count":52,"prompt_eval_duration":342546000,"eval_count":{output},"eval_duration":4535599000"#
    );
    line(quote(""), &done);
}

fn bedrock(body: &mut Body, Reply { id, is_call, quoted, .. }: &Reply) {
    const ALPHABET: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    let mut event = |name: &str, members: String| {
        let padding = &ALPHABET[..body.rng.usize(1..ALPHABET.len())];
        body.aws_message(name, &json!(r#"«{members},"p":"{padding}"»"#));
    };
    let block = r#""contentBlockIndex":0"#;
    event("messageStart", json!(r#""role":"assistant""#));
    if *is_call {
        let start = json!(
            r#"{block},"start":«"toolUse":«"name":"write_file","toolUseId":"tooluse_{id}"»»"#
        );
        event("contentBlockStart", start);
    }
    for delta in quoted {
        let members = match is_call {
            true => json!(r#"{block},"delta":«"toolUse":«"input":{delta}»»"#),
            false => json!(r#"{block},"delta":«"text":{delta}»"#),
        };
        event("contentBlockDelta", members);
    }
    event("contentBlockStop", block.to_owned());
    let stop = if *is_call { "tool_use" } else { "end_turn" };
    event("messageStop", json!(r#""stopReason":"{stop}""#));
    let (output, total) = (quoted.len(), quoted.len() + 52);
    let usage = json!(r#"«"inputTokens":52,"outputTokens":{output},"totalTokens":{total}»"#);
    event("metadata", json!(r#""metrics":«"latencyMs":791»,"usage":{usage}"#));
}

fn cohere(body: &mut Body, Reply { id, is_call, quoted, .. }: &Reply) {
    let in_message = |members: String| json!(r#","index":0,"delta":«"message":«{members}»»"#);
    let (kind, start, finish) = match is_call {
        true => (
            "tool-call",
            json!(
                r#""tool_calls":«"id":"write_file_{id}","type":"function","function":«"name":"write_file","arguments":""»»"#
            ),
            "TOOL_CALL",
        ),
        false => ("content", json!(r#""content":«"type":"text","text":""»"#), "COMPLETE"),
    };
    let opening = json!(
        r#","id":"{id}","delta":«"message":«"role":"assistant","content":[],"tool_plan":"","tool_calls":[],"citations":[]»»"#
    );
    body.typed_event("message-start", &opening);
    body.typed_event(&format!("{kind}-start"), &in_message(start));
    for delta in quoted {
        let members = match is_call {
            true => json!(r#""tool_calls":«"function":«"arguments":{delta}»»"#),
            false => json!(r#""content":«"text":{delta}»"#),
        };
        body.typed_event(&format!("{kind}-delta"), &in_message(members));
    }
    body.typed_event(&format!("{kind}-end"), r#","index":0"#);
    let tokens = json!(r#"«"input_tokens":52,"output_tokens":{}»"#, quoted.len());
    let end = json!(
        r#","delta":«"finish_reason":"{finish}","usage":«"billed_units":{tokens},"tokens":{tokens}»»"#
    );
    body.typed_event("message-end", &end);
    body.push("data: [DONE]\n\n");
}

#[cfg(test)]
mod tests {
    use tokenwire_core::{Decoder, Event, FinishReason};

    use super::*;
    use crate::Reads;

    #[test]
    fn every_generated_reply_decodes_to_its_content() {
        for (wire, kind) in Wire::ALL.into_iter().flat_map(|w| Content::ALL.map(|c| (w, c))) {
            let Generated { body, content } = generate(wire, kind, 50, 1);
            let (mut decoded, mut finish) = (String::new(), None);
            let mut sink = |event: Event<'_>| match event {
                Event::TextDelta { text, .. } | Event::ToolCallDelta { arguments: text, .. } => {
                    decoded.push_str(text);
                }
                Event::Finish(reason) => finish = Some(reason.into_owned()),
                _ => {}
            };
            let mut decoder = Decoder::new(wire.dialect());
            wire.split(&body, Reads::Events).iter().for_each(|read| decoder.feed(read, &mut sink));
            decoder.end(&mut sink);

            let is_call = kind == Content::Arguments;
            let expected = if is_call { FinishReason::ToolCalls } else { FinishReason::Stop };
            assert_eq!((decoded, finish), (content, Some(expected)), "{wire:?} {kind:?}");
        }
    }

    #[test]
    fn the_seed_decides_the_bytes() {
        let body = |seed| generate(Wire::OpenAiChat, Content::Ascii, 20, seed).body;
        assert_eq!(body(1), body(1));
        assert_ne!(body(1), body(2));
    }
}
