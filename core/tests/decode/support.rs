use serde_json::{Value, json};
use tokenwire_core::adapters::ALL;
use tokenwire_core::*;

pub(crate) fn dialect(name: &str) -> &'static Dialect {
    ALL.iter().find(|adapter| adapter.endpoint().name == name).unwrap().dialect()
}

pub(crate) fn options(change: impl FnOnce(&mut DecodeOptions)) -> DecodeOptions {
    let mut options = DecodeOptions::default();
    change(&mut options);
    options
}

/// The chunks of a body, which must obey the protocol.
pub(crate) fn chunks<'r>(
    mut decoder: Decoder<'_>,
    reads: impl IntoIterator<Item = &'r [u8]>,
) -> Vec<Chunk> {
    let (mut assembler, mut checker, mut chunks) =
        (Assembler::new("route", "model"), ProtocolChecker::new(), vec![]);
    let mut sink = |event: Event<'_>| assembler.push(event, |chunk| chunks.push(chunk));
    reads.into_iter().for_each(|read| decoder.feed(read, &mut sink));
    decoder.end(&mut sink);
    let verdict = chunks.iter().try_for_each(|chunk| checker.check(chunk)).and(checker.end());
    assert_eq!(verdict, Ok(()), "{chunks:#?}");
    chunks
}

/// Decodes in one read, and checks that single bytes, no memo and fixed storage give the same.
pub(crate) fn decode_with(name: &str, options: DecodeOptions, body: impl AsRef<[u8]>) -> Reply {
    let (body, dialect) = (body.as_ref(), dialect(name));
    let growing = |options| Decoder::new(dialect).options(options);
    let expected = chunks(growing(options), [body]);
    assert_eq!(chunks(growing(options), body.chunks(1)), expected, "byte by byte");
    let mut no_memo = options;
    no_memo.memo = false;
    assert_eq!(chunks(growing(no_memo), body.chunks(1)), expected, "with no memo");
    let reply = Reply::from_iter(&expected);
    let mut scratch = [0; 4096];
    let fixed =
        chunks(Decoder::with_scratch(dialect, &mut scratch).options(options), body.chunks(7));
    assert_eq!(Reply::from_iter(&fixed).blocks, reply.blocks, "with fixed storage");
    reply
}

pub(crate) fn decode(name: &str, body: impl AsRef<[u8]>) -> Reply {
    decode_with(name, DecodeOptions::default(), body)
}

pub(crate) fn sse(events: impl IntoIterator<Item = Value>) -> String {
    events.into_iter().map(|event| format!("data: {event}\n\n")).collect()
}

pub(crate) const DONE: &str = "data: [DONE]\n\n";

/// A chat stream of these deltas, with no ending.
pub(crate) fn deltas(deltas: impl IntoIterator<Item = Value>) -> String {
    sse(deltas.into_iter().map(|delta| json!({"choices": [{"index": 0, "delta": delta}]})))
}

pub(crate) fn says(text: &str) -> String {
    deltas([json!({"content": text})])
}

pub(crate) fn finish(reason: &str) -> String {
    sse([json!({"choices": [{"delta": {}, "finish_reason": reason}]})])
}

pub(crate) fn chat(body: impl AsRef<[u8]>) -> Reply {
    decode("openai-chat", body)
}

/// The kind of a normal finish, or the code of a failure.
pub(crate) fn ending(reply: &Reply) -> String {
    let reason = json!(reply.finish);
    reason["failure"]["code"].as_str().or(reason["kind"].as_str()).unwrap().into()
}

pub(crate) fn failure(reply: &Reply) -> &Failure<'static> {
    reply.finish.as_ref().unwrap().failure().unwrap()
}

#[track_caller]
pub(crate) fn assert_reply(reply: &Reply, text: &str, expected_ending: &str) {
    assert_eq!((&*reply.text(), &*ending(reply)), (text, expected_ending), "{reply:#?}");
}

/// The blocks in their JSON form, with only the data of any replay.
pub(crate) fn blocks(reply: &Reply) -> Value {
    let mut blocks = json!(reply.blocks);
    for block in blocks.as_array_mut().unwrap() {
        if let Some(replay) = block.get_mut("replay") {
            assert_eq!(replay["origin"], "route/model");
            *replay = replay["data"].take();
        }
    }
    blocks
}

/// One of AWS's binary frames.
pub(crate) fn frame(kind: &str, name: &str, payload: &Value) -> Vec<u8> {
    let mut headers = Vec::new();
    for (key, value) in [(&*format!(":{kind}-type"), name), (":message-type", kind)] {
        let parts =
            [&[key.len() as u8], key.as_bytes(), &[7, 0, value.len() as u8], value.as_bytes()];
        headers.extend(parts.concat());
    }
    let payload = payload.to_string();
    let lengths = [16 + headers.len() + payload.len(), headers.len()];
    let mut frame = lengths.map(|length| (length as u32).to_be_bytes()).concat();
    frame.extend(crc32fast::hash(&frame).to_be_bytes());
    frame.extend(headers.iter().chain(payload.as_bytes()));
    frame.extend(crc32fast::hash(&frame).to_be_bytes());
    frame
}

pub(crate) fn frames<'n>(events: impl IntoIterator<Item = (&'n str, Value)>) -> Vec<u8> {
    events.into_iter().flat_map(|(name, payload)| frame("event", name, &payload)).collect()
}
