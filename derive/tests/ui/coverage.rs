use tokenwire_core::Adapter;
use tokenwire_core::adapters::Anthropic;

#[derive(Adapter)]
#[adapter(name = "acme", base_url = "https://acme.example", path = "/chat")]
#[request(
    body = { "system": system, "turns": turns, "heat": temperature },
    user = { "says": text },
    assistant = { "calls": blocks(tool_call) },
    image = { "url": url },
    unsupported(tools, tool_choice, temperature, effort, format, document, tool_result, image),
    omits(max_tokens, cache, is_error, reasoning, opaque, citations, cache),
)]
#[on({ "text": text } => end)]
struct Acme;

#[derive(Adapter)]
#[adapter(extends = Anthropic, name = "unused")]
#[request(user = { "content": blocks(tool_result, text, image) }, document = { "url": url })]
#[request(tool_result = { "content": blocks(text) })]
struct Unused;

fn main() {}
