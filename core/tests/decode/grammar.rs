//! Each form of docs/spec-response.md, in a spec that has little else.

use serde_json::{Value, json};
use tokenwire_core::*;

use crate::support::{blocks, chunks, ending, failure, options, sse};

#[derive(Adapter)]
#[adapter(name = "forms", base_url = "https://forms.example", path = "/")]
#[request(
    body = { "turns": turns }, user = { "q": text }, assistant = { "a": text },
    unsupported(system, tools, tool_choice, temperature, max_tokens, stop, effort, format,
                tool_call, tool_result, image, document),
    omits(cache, session_id, is_error, reasoning, opaque, citations),
)]
#[response(terminator = "[END]")]
#[on({ "key": block, "alias": block, "part": part, "say" | "tell": text | [{ "keep": true, "say": text }],
       "cite": citation, whole "all": text })]
#[on({ "one": 1, "if": text })]
#[on({ "some": _, "any": text })]
#[on({ "object": {}, "then": text })]
#[on({ "first": text! })]
#[on(else { "second": text })]
#[on({ "key": block, "so_far": snapshot(text), "each": [block @ { "say": text }] })]
#[on({ "think": reasoning, "once": replay."a-b", "kept": keep(replay.kept) })]
#[on({ "again": fallback(reasoning) } => replay.again)]
#[on({ "fresh": text } => start)]
#[on({ "key": block, "shut": true } => close)]
#[on({ "key": block, "id": call_id, "name": call_name, "input": arguments })]
#[on({ "key": block, "own": { "kind": "search", "token": replay.t, ..replay } } => opaque)]
#[on({ "model": model, "why": finish_reason, "note": error_message })]
#[on({ "input": { "tokens": input_tokens }, "prompt": prompt_tokens, "read": cache_read_tokens,
       "output": output_tokens, "answer": answer_tokens, "thought": reasoning_tokens,
       "total": total_tokens })]
#[on({ "codes": [error_code] } => fail)]
#[on(event = "bye" => end)]
#[finish(stop = ["done"], max_tokens = ["full"], quota = ["broke"], server = ["oops"])]
struct Forms;

#[derive(Adapter)]
#[adapter(extends = Forms, name = "lines")]
#[response(framing = ndjson)]
#[finish(stop = ["full"])]
struct Lines;

fn read(adapter: &dyn Adapter, body: &str) -> Reply {
    let whole = chunks(Decoder::new(adapter.dialect()), [body.as_bytes()]);
    assert_eq!(chunks(Decoder::new(adapter.dialect()), body.as_bytes().chunks(1)), whole);
    whole.iter().collect()
}

fn body(events: Value) -> String {
    sse(events.as_array().unwrap().iter().cloned())
}

fn reply(events: Value) -> Reply {
    read(&Forms, &(body(events) + "data: [END]\n\n"))
}

fn texts(events: Value) -> Value {
    blocks(&reply(events)).as_array().unwrap().iter().map(|block| block["text"].clone()).collect()
}

#[test]
fn conditions_pick_events_and_elements() {
    for (event, expected) in [
        (json!({"one": 1, "if": "a"}), "a"),
        (json!({"one": "1", "if": "a"}), "a"),
        (json!({"one": 2, "if": "a"}), ""),
        (json!({"some": 0, "any": "a"}), "a"),
        (json!({"object": {}, "then": "a"}), "a"),
        (json!({"then": "a"}), ""),
        (json!({"first": "a", "second": "b"}), "a"),
        (json!({"first": "", "second": "b"}), "b"),
        (json!({"tell": "a"}), "a"),
        (
            json!({"say": [{"keep": true, "say": "a"}, {"say": "b"}, {"say": "c", "keep": true}]}),
            "ac",
        ),
    ] {
        assert_eq!(reply(json!([event])).text(), expected, "{event}");
    }
}

#[test]
fn empty_values_are_absent() {
    for value in [json!(null), json!(false), json!(""), json!([]), json!({})] {
        assert_eq!(reply(json!([{"some": value, "any": "a"}])).text(), "", "{value}");
    }
}

#[test]
fn a_whole_key_counts_only_outside_a_stream() {
    let event = json!({"all": "a", "why": "done"});
    assert_eq!(read(&Forms, &event.to_string()).text(), "a");
    assert_eq!(read(&Lines, &event.to_string()).text(), "");
    assert_eq!(reply(json!([event])).text(), "");
}

#[test]
fn keys_parts_and_verbs_decide_the_block() {
    let keyed = json!([{"key": "x", "say": "a"}, {"key": 9, "alias": "x", "say": "b"},
        {"alias": "x", "say": "c"}, {"key": 9, "shut": true}, {"key": 9, "say": "d"}]);
    assert_eq!(texts(keyed), json!(["ac", "b", "d"]));
    let unkeyed = json!([{"say": "a"}, {"say": "b"}, {"think": "c"}, {"say": "d"}, {"fresh": "e"}]);
    assert_eq!(texts(unkeyed), json!(["ab", "c", "d", "e"]));
    let parted = json!([{"part": 1, "say": "a"}, {"part": 1, "say": "b"}, {"part": 2, "say": "c"}]);
    assert_eq!(texts(parted), json!(["ab", "c"]));
    assert_eq!(texts(json!([{"each": [{"say": "a"}, {"say": "b"}]}])), json!(["a", "b"]));
}

#[test]
fn snapshots_and_fallbacks_repeat_nothing() {
    assert_eq!(texts(json!([{"say": "ab"}, {"so_far": "ab"}, {"so_far": "abc"}])), json!(["abc"]));
    assert_eq!(
        blocks(&reply(json!([{"think": "a", "again": "a"}, {"again": "b"}]))),
        json!([{"type": "reasoning", "text": "a"},
               {"type": "reasoning", "text": "b", "replay": {"again": true}}])
    );
}

#[test]
fn only_kept_replay_data_starts_a_block_or_grows() {
    assert_eq!(blocks(&reply(json!([{"once": "a"}]))), json!([]));
    for (first, second, kept) in [
        (json!("a"), json!("b"), json!("ab")),
        (json!([1]), json!([2]), json!([1, 2])),
        (json!(1), json!(2), json!(2)),
    ] {
        let reply = reply(json!([{"once": "x", "kept": first}, {"once": "y", "kept": second}]));
        assert_eq!(blocks(&reply)[0]["replay"], json!({"a-b": "x", "kept": kept}));
    }
}

#[test]
fn an_opaque_block_takes_its_other_fields_and_its_input_unless_extras_are_off() {
    let events = json!([{"key": 1, "own": {"kind": "search", "token": "k", "more": 2}},
        {"key": 1, "input": "[3"}, {"key": 1, "input": "]"}, {"say": "a", "cite": {"url": "u"}}]);
    assert_eq!(
        blocks(&reply(events.clone())),
        json!([{"type": "opaque", "replay": {"kind": "search", "t": "k", "more": 2, "input": [3]}},
               {"type": "text", "text": "a", "citations": [{"url": "u"}]}])
    );
    let decoder = Decoder::new(Forms.dialect()).options(options(|options| options.extras = false));
    let plain = chunks(decoder, [body(events).as_bytes()]).iter().collect();
    assert_eq!(blocks(&plain), json!([{"type": "text", "text": "a"}]));
}

#[test]
fn the_other_fields_of_a_block_are_kept_whatever_their_type() {
    let own = json!({"a": [], "b": [{"c": "]"}, [1]], "d": null, "e": {"kind": {}}, "f": "",
                     "g": false, "kind": "search", "l": -1.5, "m": {}, "n": [[], "\"}"]});
    let reply = reply(json!([{"key": 1, "own": own}]));
    assert_eq!(blocks(&reply), json!([{"type": "opaque", "replay": own}]));
}

#[test]
fn counts_become_disjoint_inputs_and_an_output_with_reasoning() {
    for (events, expected) in [
        (json!([{"prompt": 10, "read": 4, "output": 1}, {"output": 5}]), (6, 5)),
        (json!([{"input": {"tokens": 10}, "read": 4, "answer": 5, "thought": 2}]), (10, 7)),
        (json!([{"prompt": 10, "output": 5, "thought": 2, "total": 15}]), (10, 5)),
        (json!([{"prompt": 10, "output": 5, "thought": 2, "total": 17}]), (10, 7)),
    ] {
        let usage = reply(events).usage.unwrap();
        assert_eq!((usage.input_tokens, usage.output_tokens), expected);
    }
}

#[test]
fn the_first_model_and_the_last_reason_win() {
    let reply = reply(json!([{"model": "a", "why": "done"}, {"model": "b", "why": "FULL"}]));
    assert_eq!((&*ending(&reply), &*reply.origin.unwrap().model), ("max-tokens", "a"));
}

#[test]
fn each_ending_has_its_outcome() {
    for (rest, expected) in [
        ("", "STREAM_CLOSED"),
        ("data: [ END ]\n\n", "stop"),
        ("event: bye\ndata: {}\n\n", "stop"),
        ("data: {\"why\":\"done\"}\n\n", "stop"),
        ("data: {\"why\":\"done\",\"name\":\"f\"}\n\n", "tool-calls"),
        ("data: {\"why\":\"bored\"}\n\n", "other"),
        ("data: {\"why\":\"broke\"}\n\n", "QUOTA"),
        ("data: {\"codes\":[\"new\",\"broke\",\"oops\"]}\n\n", "QUOTA"),
        ("data: {\"codes\":[\"oops\"],\"note\":\"rate limit\"}\n\n", "RATE_LIMIT"),
        ("event: error\ndata: not JSON\n\n", "SERVER"),
        ("error: prompt is too long\n\n", "CONTEXT_WINDOW_EXCEEDED"),
    ] {
        let reply = read(&Forms, &(body(json!([{"say": "a"}])) + rest));
        assert_eq!((&*reply.text(), &*ending(&reply)), ("a", expected), "{rest}");
    }
    assert_eq!(ending(&reply(json!([{"why": "done"}]))), "EMPTY_RESPONSE");
    assert_eq!(ending(&read(&Lines, r#"{"say":"a","why":"full"}"#)), "stop");
}

#[test]
fn a_failure_has_the_providers_message_and_status() {
    assert_eq!(failure(&reply(json!([{"why": "broke", "note": "Pay."}]))).message, "Pay.");
    assert_eq!(failure(&reply(json!([{"codes": [503]}]))).status, Some(503));
}
