use tokenwire_core::Adapter;
use tokenwire_core::adapters::Anthropic;

#[derive(Adapter)]
#[adapter(extends = Anthropic, name = "names")]
#[response(framing = lines)]
#[on({ "a": txet })]
#[on({ "b": text } => ned)]
#[on({ "c": snapshot(model) })]
#[on({ "d": false })]
#[on({ "e": "a literal that is longer than the decoder can keep" })]
#[finish(stopp = ["done"], max_tokens = ["full"], server = ["full"])]
struct Names;

#[derive(Adapter)]
#[adapter(extends = Anthropic, name = "conflicts")]
#[on({ "type": "note", "body": text })]
#[on({ "type": "note", "body": reasoning })]
#[on({ "other": Missing })]
struct Conflicts;

#[derive(Adapter)]
#[adapter(name = "endless", base_url = "https://acme.example", path = "/chat")]
#[request(
    body = { "turns": turns }, user = text, assistant = text,
    unsupported(system, tools, tool_choice, temperature, max_tokens, stop, effort, format),
    unsupported(image, document, tool_call, tool_result),
    omits(cache, session_id, is_error, reasoning, opaque, citations),
)]
#[on({ "text": text })]
struct Endless;

fn main() {}
