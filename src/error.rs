//! What can go wrong, and the exit code of each kind.

use std::io;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// A file or argument is at fault. The text names the place and the cause.
    #[error("{0}")]
    Input(String),
    /// The input is sound, but a disk, a terminal or a service failed.
    #[error("{0}")]
    Failed(String),
    /// The plan is sound, and does not pass `gpuplan check`.
    #[error("the plan does not pass")]
    CheckFailed,
    /// Whoever read the output has left.
    #[error("the output was closed")]
    OutputClosed,
}

impl Error {
    pub fn exit_code(&self) -> u8 {
        match self {
            Self::OutputClosed => 0,
            Self::CheckFailed => 1,
            Self::Input(_) => 2,
            Self::Failed(_) => 3,
        }
    }
}

impl From<crate::engine::progress::Stopped> for Error {
    fn from(stopped: crate::engine::progress::Stopped) -> Self {
        match stopped {
            crate::engine::progress::Stopped::Cancelled => Self::Failed("cancelled".into()),
            crate::engine::progress::Stopped::Refused(why) => Self::Input(why),
        }
    }
}

thread_local!(static EXPECTS_PANIC: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });

/// Runs a library that panics on bad input, without the panic being reported as gpuplan's own.
pub fn catching_panics<T>(work: impl FnOnce() -> T) -> Option<T> {
    static QUIET_HOOK: std::sync::Once = std::sync::Once::new();
    QUIET_HOOK.call_once(|| {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if !is_panic_expected() {
                report(panic)
            }
        }));
    });
    EXPECTS_PANIC.set(true);
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
    EXPECTS_PANIC.set(false);
    outcome.ok()
}

pub fn is_panic_expected() -> bool {
    EXPECTS_PANIC.get()
}

/// For writes to standard output. Errors about files are made where the file's name is known.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::OutputClosed,
            _ => Self::Failed(format!("cannot write the output: {error}")),
        }
    }
}
