use tokenwire_core::Adapter;
use tokenwire_core::adapters::Anthropic;

#[derive(Adapter)]
#[adapter(extends = Anthropic, name = "acme")]
#[request(
    body = {
        "heat": temprature,
        "level": reasoning_effort,
        "id": id,
        "choice": tool_choice,
        "shape": format.shema,
        "keep": match cache { shrt => 1, long => 2, long => 3 },
        "size": match max_tokens { _ => 1 },
    },
    user = { "content": [..blocks(tool_result, text, tool_call, imagine), ..text] },
    text = { "both": concat([text]), "cap": 1 or text, "inner": blocks(text), "args": json(text) },
    image = match media_type { png => 1, _ => 2, "image/gif" => 3 },
)]
struct Acme;

fn main() {}
