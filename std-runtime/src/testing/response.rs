//! What the test server does with one request.

use std::time::Duration;

use bytes::Bytes;
use serde_json::{Value, json};

/// A script for one HTTP response, faults included. Its steps run in the order given.
#[derive(Clone, Debug)]
#[must_use]
pub struct Response {
    pub(super) status: u16,
    pub(super) headers: Vec<(String, String)>,
    pub(super) steps: Vec<Step>,
    tool_calls: usize,
}

#[derive(Clone, Debug)]
pub(super) enum Step {
    Head,
    Send(Bytes),
    Delay(Duration),
    Cut,
}

impl Response {
    /// A response with this status and, so far, no body.
    pub fn status(status: u16) -> Self {
        Self { status, headers: Vec::new(), steps: vec![Step::Head], tool_calls: 0 }
    }

    /// The start of an event stream. Write it with [`text`](Self::text) and its siblings in the
    /// `openai-chat` dialect, or with [`send`](Self::send) in any other.
    pub fn chat() -> Self {
        Self::status(200).header("content-type", "text/event-stream")
    }

    /// Not even a status line: follow it with [`stall`](Self::stall) or [`cut`](Self::cut).
    pub fn nothing() -> Self {
        Self { steps: Vec::new(), ..Self::status(200) }
    }

    /// Adds a header.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Sends these bytes, as one HTTP chunk.
    pub fn send(self, bytes: impl Into<Bytes>) -> Self {
        self.then(Step::Send(bytes.into()))
    }

    /// Waits before the next step.
    pub fn delay(self, duration: Duration) -> Self {
        self.then(Step::Delay(duration))
    }

    /// Sends nothing more, and keeps the connection open until the client leaves.
    pub fn stall(self) -> Self {
        self.delay(Duration::MAX)
    }

    /// Closes the connection without ending the body.
    pub fn cut(self) -> Self {
        self.then(Step::Cut)
    }

    /// Sends a delta of text.
    pub fn text(self, text: &str) -> Self {
        self.delta(json!({ "content": text }))
    }

    /// Sends a delta of reasoning.
    pub fn reasoning(self, text: &str) -> Self {
        self.delta(json!({ "reasoning_content": text }))
    }

    /// Sends a whole tool call; `arguments` is JSON text.
    pub fn tool_call(mut self, id: &str, name: &str, arguments: &str) -> Self {
        let function = json!({ "name": name, "arguments": arguments });
        let call =
            json!({ "index": self.tool_calls, "id": id, "type": "function", "function": function });
        self.tool_calls += 1;
        self.delta(json!({ "tool_calls": [call] }))
    }

    /// Sends the token counts.
    pub fn usage(self, input: u64, output: u64) -> Self {
        let usage = json!({ "prompt_tokens": input, "completion_tokens": output });
        self.event(json!({ "choices": [], "usage": usage }))
    }

    /// Ends the reply normally.
    pub fn finish(self) -> Self {
        let reason = if self.tool_calls > 0 { "tool_calls" } else { "stop" };
        self.event(json!({ "choices": [{ "index": 0, "delta": {}, "finish_reason": reason }] }))
            .send("data: [DONE]\n\n")
    }

    /// Sends one event with this JSON as its data.
    pub fn event(self, data: Value) -> Self {
        self.send(format!("data: {data}\n\n"))
    }

    fn delta(self, delta: Value) -> Self {
        self.event(json!({ "choices": [{ "index": 0, "delta": delta }] }))
    }

    fn then(mut self, step: Step) -> Self {
        self.steps.push(step);
        self
    }
}
