//! A build script that makes a module of each page's Rust samples.
//!
//! A doctest would always link `std`, and so could not show that a spec does without it.

use std::{env, fs};

const PAGES: [&str; 3] = ["adapters", "spec", "spec-response"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let has_runtime = env::var("CARGO_PKG_NAME")?.ends_with("runtime");
    let mut modules = String::new();
    for page in PAGES {
        let path = format!("../../../docs/{page}.md");
        println!("cargo::rerun-if-changed={path}");
        let text = fs::read_to_string(path)?;
        let fenced =
            text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
        let is_wanted = |tag: &str| tag == "rust" || (tag == "rust runtime" && has_runtime);
        let samples: String =
            fenced.filter(|(tag, _)| is_wanted(tag)).map(|(_, code)| code).collect();
        assert!(!samples.is_empty(), "{page}.md has no samples");
        let module = page.replace('-', "_");
        modules +=
            &format!("/// {page}.md\n#[allow(unused_imports)]\npub mod {module} {{\n{samples}}}\n");
    }
    Ok(fs::write(env::var("OUT_DIR")? + "/samples.rs", modules)?)
}
