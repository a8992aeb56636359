use tokenwire_core::Adapter;
use tokenwire_core::adapters::Anthropic;

#[derive(Adapter)]
#[adapter(extends = Anthropic, name = "paths")]
struct Paths {
    #[wire("model.size")]
    size: u32,
    #[wire("a..b")]
    gap: u32,
    #[wire("seed")]
    seed: u32,
    #[wire("seed")]
    again: u32,
}

#[derive(Adapter)]
#[adapter(extends = Anthropic, name = "kinds")]
enum Kinds {}

fn main() {}
