//! Spells out the adapters of `spec.rs`.

use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=spec.rs");
    let rust = tokenwire_codegen::generate(&fs::read_to_string("spec.rs")?, "tokenwire_core")?;
    Ok(fs::write(env::var("OUT_DIR")? + "/spec.rs", rust)?)
}
