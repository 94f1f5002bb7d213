//! Presets and themes are built into the binary, so a change to them must rebuild it.

fn main() {
    println!("cargo::rerun-if-changed=presets");
    println!("cargo::rerun-if-changed=themes");
}
