use std::process::ExitCode;

/// A short run spends a quarter of its time on the system allocator's page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    gpuplan::run(std::env::args_os())
}
