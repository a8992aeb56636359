//! Requests, from the caller's messages to each route's bytes.

mod bodies;
mod handoff;
mod history;
mod options;
mod replay;
mod schemas;
mod specs;
mod writer;

use serde_json::{Value, json};
use tokenwire_core::{Adapter, ErrorCode, Failure, Request, adapters};

const DIALECTS: [&str; 7] =
    ["openai-chat", "openai-responses", "anthropic", "gemini", "ollama", "bedrock", "cohere"];

fn routes() -> impl Iterator<Item = &'static str> {
    adapters::ALL.iter().map(|adapter| adapter.endpoint().name)
}

fn adapter(route: &str) -> &'static dyn Adapter {
    *adapters::ALL.iter().find(|adapter| adapter.endpoint().name == route).expect(route)
}

/// A request in its JSON form, for `route/m` unless `target` names a model. With no messages, it
/// gets one.
fn request(target: &str, mut form: Value) -> Request<'static> {
    if form["messages"].is_null() {
        form["messages"] = json!([user("hi")]);
    }
    let target = if target.contains('/') { target.into() } else { format!("{target}/m") };
    serde_json::from_str::<Request<'_>>(&form.to_string()).unwrap().target(target).into_owned()
}

fn bytes(target: &str, form: Value) -> Result<String, Failure<'static>> {
    let request = request(target, form);
    adapter(&request.route).encode_to_vec(&request).map(|body| String::from_utf8(body).unwrap())
}

fn body(target: &str, form: Value) -> Value {
    let body = bytes(target, form).unwrap_or_else(|failure| panic!("{target}: {failure}"));
    serde_json::from_str(&body).unwrap_or_else(|error| panic!("{target}: {error} in {body}"))
}

#[track_caller]
fn assert_fails(target: &str, form: Value, code: ErrorCode, cause: &str) {
    let failure = bytes(target, form).expect_err(target);
    assert_eq!(failure.code, code, "{target}: {failure}");
    assert!(failure.message.contains(cause), "{target}: {failure}");
}

/// The conversation as `target` sends it, with the tool `f` on offer if it takes tools.
fn turns(target: &str, messages: Value) -> Value {
    let tools = if target.starts_with("perplexity") { json!([]) } else { tools() };
    let mut body = body(target, json!({ "messages": messages, "tools": tools }));
    let key = ["messages", "contents", "input"].into_iter().find(|key| body[key].is_array());
    body[key.unwrap()].take()
}

fn tools() -> Value {
    json!([{ "name": "f", "description": "Finds.", "parameters": { "type": "object" } }])
}

fn user(content: impl Into<Value>) -> Value {
    json!({ "role": "user", "content": content.into() })
}

fn assistant(content: impl Into<Value>) -> Value {
    json!({ "role": "assistant", "content": content.into() })
}

fn text(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn reasoning(text: &str) -> Value {
    json!({ "type": "reasoning", "text": text })
}

fn call(id: &str) -> Value {
    json!({ "type": "tool-call", "id": id, "name": "f", "arguments": "{\"n\":1}" })
}

fn result(id: &str, output: &str) -> Value {
    json!({ "type": "tool-result", "toolCallId": id, "content": [text(output)] })
}

fn image() -> Value {
    json!({ "type": "image", "mediaType": "image/png", "data": "iVBORw0KGgo=" })
}

fn document() -> Value {
    json!({ "type": "document", "mediaType": "application/pdf", "data": "JVBERi0=" })
}

/// `block` as `route/m` sent it, with replay `data`.
fn from(route: &str, mut block: Value, data: Value) -> Value {
    block["replay"] = json!({ "origin": format!("{route}/m"), "data": data });
    block
}

fn opaque(route: &str, data: Value) -> Value {
    from(route, json!({ "type": "opaque" }), data)
}
