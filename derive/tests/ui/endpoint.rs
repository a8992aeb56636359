use tokenwire_core::Adapter;
use tokenwire_core::adapters::Anthropic;

#[derive(Adapter)]
#[adapter(extends = Anthropic, name = "Acme Corp", base_url = "acme.example", path = "/{engine}")]
#[adapter(key_env = "sk-123", auth = bearar, headers = { "x acme": "1" }, models(lists = "all"))]
#[adapter(framing = sse, url = "https://acme.example", name = "acme")]
struct Acme;

#[derive(Adapter)]
struct Bare;

fn main() {
    // A faulty spec adds no errors where it is used.
    Acme.endpoint();
}
