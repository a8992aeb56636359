use tokenwire_core::Adapter;
use tokenwire_core::adapters::Anthropic;

#[derive(Adapter)]
#[adapter(extends = Anthropic, name = "acme")]
#[request(
    body = { model: model },
    tool = { "name": name, "name": description },
    text = { "text": upper(text) },
    image = { "data": 'x' },
    document = url or,
    tool_cal = { "id": id },
    call_ids(max = 8),
    merge_turns = true false,
)]
struct Acme;

fn main() {}
