fn main() {
    println!("cargo::rerun-if-changed=../firmware/memory.x");
    println!("cargo::rustc-link-search={}/../firmware", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-link-arg=-Tlink.x");
}
