//! The least that a spec can be, and an extension of it.

/// A server that takes only text.
#[derive(Adapter, Debug)]
#[adapter(name = "plain", base_url = "http://localhost:9000", path = "/say")]
#[request(
    body = { "lines": turns }, user = concat("Q: ", text), assistant = concat("A: ", text),
    unsupported(system, tools, tool_choice, temperature, max_tokens, stop, effort, format),
    unsupported(image, document, tool_call, tool_result),
    omits(cache, session_id, is_error, reasoning, opaque, citations),
)]
#[response(terminator = "END")]
#[on({ "piece": text })]
pub struct Plain;

/// Its next version, which takes a token cap.
#[derive(Adapter, Debug)]
#[adapter(extends = Plain, name = "capped")]
#[request(body = { "cap": max_tokens })]
pub struct Capped;
