//! Links the Linux binary at a fixed address, as Go's are by default. Relocating it at each start takes a seventh of a
//! short command's time. The heap, the stack and the libraries are still placed at random.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("TARGET").is_ok_and(|target| target == "x86_64-unknown-linux-gnu") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
