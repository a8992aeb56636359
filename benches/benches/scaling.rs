//! CPU time and peak heap of large and hostile inputs, each against an input a tenth of its size.
//!
//! Arguments select the rows whose names contain them.

use std::hint::black_box;

use cpu_time::ThreadTime;
use serde_json::{Value, json};
use tokenwire_benches::{Content, Reads, Wire, generate};
use tokenwire_core::{
    Assembler, Block, BlockType, Decoder, Event, Message, PartialJson, ReplayValue, Reply, Request,
    Role, adapters, sse,
};

const ROUNDS: usize = 5;
const MB: usize = 1 << 20;
/// A TCP segment.
const READ: usize = 1400;

/// The work on an input of some size. It panics if its result is wrong.
type Work = Box<dyn Fn()>;

fn main() {
    println!("| Input | ms, a tenth | ms | Ratio | Peak KiB, a tenth | Peak KiB | Ratio |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    row("8 MiB event, SSE parser alone", 8 * MB, frame);
    row("1 MiB id and 200,000 events, SSE parser alone", 200_000, long_id);
    row("8 MiB event", 8 * MB, |size| long_event(size, READ));
    row("8 MiB event, 1-byte reads", 8 * MB, |size| long_event(size, 1));
    row("Tool call of 200,000 events", 200_000, long_call);
    for wire in Wire::ALL {
        row(&format!("4,000 messages, `{}`", wire.name()), 4000, |count| history(wire, count));
    }
    row("4,000 calls in a turn, answered in reverse", 4000, reversed_results);
    row("100,000 messages of trailing reasoning", 100_000, trailing_reasoning);
    row("Strict schema of 20,000 properties", 20_000, wide_schema);
    row("1,000,000 data lines in one event", 1_000_000, |count| {
        let lines = "\ndata: ".repeat(count);
        chat(delta(&format!(r#""content":{lines}"a""#)), READ, |reply| reply.text() == "a")
    });
    row("500,000 values in one event", 500_000, |count| {
        let parts = vec![r#"{"text":"a"}"#; count].join(",");
        chat(delta(&format!(r#""content":[{parts}]"#)), READ, move |r| r.text().len() == count)
    });
    row("200,000 events over 4,000 open calls", 4000, open_calls);
    row("4,000 open blocks, ended in reverse", 4000, reversed_ends);
    row("100,000 arrays of replay data, joined", 100_000, joined_arrays);
    row("8 MiB of arguments resent as snapshots", 8 * MB, snapshots);
    row("`PartialJson`, 8 MiB in 16-byte deltas", 8 * MB, partial_json);
}

fn row(name: &str, size: usize, prepare: impl Fn(usize) -> Work) {
    let filters = Vec::from_iter(std::env::args().skip(1).filter(|word| word != "--bench"));
    if !filters.is_empty() && !filters.iter().any(|filter| name.contains(filter)) {
        return;
    }
    let [(tenth_ms, tenth_kib), (ms, kib)] = [size / 10, size].map(|size| cost(&prepare(size)));
    let (time, heap) = (ms / tenth_ms, kib / tenth_kib);
    println!(
        "| {name} | {tenth_ms:.2} | {ms:.1} | {time:.1} | {tenth_kib:.0} | {kib:.0} | {heap:.1} |"
    );
}

/// The least CPU time of some rounds in milliseconds, and the peak heap in KiB.
fn cost(work: &Work) -> (f64, f64) {
    let time = |_| {
        let start = ThreadTime::now();
        allocation_counter::opt_out(work);
        start.elapsed()
    };
    let least = (0..ROUNDS).map(time).min().unwrap_or_default();
    (least.as_secs_f64() * 1e3, allocation_counter::measure(work).bytes_max as f64 / 1024.0)
}

fn delta(members: &str) -> String {
    format!("data: {{\"choices\":[{{\"delta\":{{{members}}}}}]}}\n\n")
}

fn call_delta(index: usize, name: &str, arguments: &str) -> String {
    let function = json!({ "name": name, "arguments": arguments });
    delta(&format!(r#""tool_calls":[{{"index":{index},"function":{function}}}]"#))
}

fn chat(events: String, read: usize, is_right: impl Fn(&Reply) -> bool + 'static) -> Work {
    assemble(Wire::OpenAiChat, events + "data: [DONE]\n\n", read, is_right)
}

fn assemble(
    wire: Wire,
    body: String,
    read: usize,
    is_right: impl Fn(&Reply) -> bool + 'static,
) -> Work {
    Box::new(move || {
        let (mut assembler, mut reply) = (Assembler::new("route", "model"), Reply::default());
        let mut sink = |event: Event<'_>| assembler.push(event, |chunk| reply.push(&chunk));
        let mut decoder = Decoder::new(wire.dialect());
        body.as_bytes().chunks(read).for_each(|read| decoder.feed(read, &mut sink));
        assert!(decoder.is_finished() && is_right(&reply), "{:?}", reply.finish);
    })
}

fn frame(size: usize) -> Work {
    parse(format!("data: {}\n\n", "a".repeat(size)), size)
}

/// Every event borrows the id.
fn long_id(events: usize) -> Work {
    parse(format!("id: {}\n{}", "é".repeat(events * 21 / 8), "data: a\n\n".repeat(events)), events)
}

fn parse(body: String, data_bytes: usize) -> Work {
    Box::new(move || {
        let (mut parser, mut parsed) = (sse::Parser::new(), 0);
        for mut read in body.as_bytes().chunks(READ) {
            while let Ok(Some(sse::Item::Event(event))) = parser.next(&mut read) {
                parsed += black_box(event).data.len();
            }
        }
        assert_eq!(parsed, data_bytes);
    })
}

fn long_event(size: usize, read: usize) -> Work {
    let event = delta(&format!(r#""content":"{}""#, "a".repeat(size)));
    chat(event, read, move |reply| reply.text().len() == size)
}

fn has_one_call(reply: &Reply, arguments: &str) -> bool {
    reply.tool_calls().map(|call| call.arguments.as_str()).eq([arguments])
}

fn long_call(events: usize) -> Work {
    let call = generate(Wire::OpenAiChat, Content::Arguments, events, 1);
    assert!(Wire::OpenAiChat.split(&call.body, Reads::Events).len() >= events);
    let body = String::from_utf8(call.body).expect("SSE is text");
    chat(body, READ, move |reply| has_one_call(reply, &call.content))
}

/// Fifty rounds of deltas, each to the call that has waited longest.
fn open_calls(calls: usize) -> Work {
    let round = |name| (0..calls).map(|index| call_delta(index, name, "1")).collect::<String>();
    chat(round("f") + &round("").repeat(49), READ, move |reply| {
        reply.tool_calls().filter(|call| call.arguments.len() == 50).count() == calls
    })
}

fn reversed_ends(blocks: usize) -> Work {
    let delta =
        |index| json!({ "type": "content_block_delta", "index": index, "delta": { "text": "a" } });
    let stop = |index| json!({ "type": "content_block_stop", "index": index });
    let events = (0..blocks).map(delta).chain((0..blocks).rev().map(stop));
    let events = events.chain([json!({ "type": "message_stop" })]);
    let body = events.map(|event| format!("data: {event}\n\n")).collect();
    assemble(Wire::Anthropic, body, READ, move |reply| reply.blocks.len() == blocks)
}

/// The first array is padded, so a join that passed it again would show.
fn joined_arrays(count: usize) -> Work {
    let padded = format!("[{0}1{0}]", " ".repeat(count));
    Box::new(move || {
        let arrays = [padded.as_str()].into_iter().chain(std::iter::repeat_n("[1]", count));
        let replay = |json| Event::Replay { index: 0, field: "f", value: ReplayValue::Json(json) };
        let start = Event::BlockStart { index: 0, block_type: BlockType::Opaque };
        let (mut assembler, mut reply) = (Assembler::new("route", "model"), Reply::default());
        for event in [start].into_iter().chain(arrays.map(replay)) {
            assembler.push(event, drop);
        }
        assembler.push(Event::BlockEnd { index: 0 }, |chunk| reply.push(&chunk));
        let replay = reply.blocks[0].replay().expect("it is opaque");
        assert_eq!(replay.data.as_str().matches('1').count(), count + 1);
    })
}

/// Each delta repeats the arguments so far and adds a byte.
fn snapshots(size: usize) -> Work {
    let whole = format!(r#"{{"text":"{}"}}"#, "a".repeat((2 * size).isqrt()));
    let events: String = (1..=whole.len()).map(|len| call_delta(0, "", &whole[..len])).collect();
    chat(call_delta(0, "f", "") + &events, READ, move |reply| has_one_call(reply, &whole))
}

/// Rounds of a question, a tool call, its result and an answer.
fn history(wire: Wire, messages: usize) -> Work {
    let text = "A sentence of \"ordinary\" length, with an escape or two.\n".repeat(4);
    let round = |nth| {
        let id = format!("call_{nth}");
        [
            Message::user(text.clone()),
            Message::new(Role::Assistant, [Block::tool_call(id.clone(), "f", r#"{"n":1}"#)]),
            Message::new(Role::User, [Block::tool_result(id, [Block::text(text.clone())])]),
            Message::assistant(text.clone()),
        ]
    };
    encode(wire, Request::default().messages(Vec::from_iter((0..messages / 4).flat_map(round))))
}

fn reversed_results(calls: usize) -> Work {
    let ids = (0..calls).map(|nth| format!("call_{nth}"));
    let asked = Vec::from_iter(ids.clone().map(|id| Block::tool_call(id, "f", "{}")));
    let answers = Vec::from_iter(ids.rev().map(|id| Block::tool_result(id, [Block::text("ok")])));
    let turn = [Message::new(Role::Assistant, asked), Message::new(Role::User, answers)];
    encode(Wire::OpenAiChat, Request::default().messages(Vec::from(turn)))
}

fn trailing_reasoning(count: usize) -> Work {
    let replay = json!({ "origin": "anthropic/model", "data": { "signature": "s" } });
    let signed = json!({ "type": "reasoning", "text": "Hm.", "replay": replay });
    let mut messages = vec![json!({ "role": "user", "content": "Hello" })];
    messages.resize(count, json!({ "role": "assistant", "content": [signed] }));
    encode(Wire::Anthropic, request(json!({ "messages": messages })))
}

fn wide_schema(count: usize) -> Work {
    let names = (0..count).map(|nth| format!("p{nth}"));
    let properties = Value::from_iter(names.clone().map(|name| (name, json!({}))));
    let required = Value::from_iter(names);
    let schema = json!({ "type": "object", "properties": properties, "required": required });
    let form = json!({
        "messages": [{ "role": "user", "content": "Hello" }],
        "responseFormat": { "name": "wide", "schema": schema },
    });
    encode(Wire::OpenAiResponses, request(form))
}

fn request(form: Value) -> Request<'static> {
    serde_json::from_str::<Request<'_>>(&form.to_string()).expect("it is a request").into_owned()
}

fn encode(wire: Wire, request: Request<'static>) -> Work {
    let request = request.target(format!("{}/model", wire.name()));
    let adapter = adapters::ALL.iter().find(|route| route.endpoint().name == wire.name());
    let adapter = adapter.expect("every dialect is a route");
    Box::new(move || drop(black_box(adapter.encode_to_vec(&request).expect("it is legal"))))
}

fn partial_json(size: usize) -> Work {
    let item = r#"{"line":125,"text":"let answer = \"forty-two\";\n"},"#;
    let count = size / item.len();
    let text = format!(r#"{{"edits":[{}null]}}"#, item.repeat(count));
    Box::new(move || {
        let mut view = PartialJson::new();
        for delta in text.as_bytes().chunks(16) {
            view.push(str::from_utf8(delta).expect("it is ASCII")).expect("it is JSON");
        }
        assert_eq!(view.value()["edits"].as_array().map(Vec::len), Some(count + 1));
    })
}
