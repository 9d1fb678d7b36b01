//! How a command fails, and what that prints and returns.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use khora_engine::core::Diagnostic;

/// Why a command did not succeed.
#[derive(Debug)]
pub(super) enum Failure {
    /// A file, a device or a threshold failed.
    Problems(Vec<Diagnostic>),
    /// The command line asks for something that does not exist.
    Usage(String),
    /// The command has already said what went wrong.
    Reported,
    /// Whoever was reading the output has stopped, as `head` does.
    ClosedPipe,
}

impl Failure {
    pub(super) fn message(cause: impl Display) -> Self {
        Diagnostic::error(cause.to_string()).into()
    }

    pub(super) fn usage(cause: impl Display) -> Self {
        Self::Usage(cause.to_string())
    }

    pub(super) fn report(self) -> ExitCode {
        match self {
            Self::Problems(problems) => {
                print_diagnostics(&problems);
                ExitCode::FAILURE
            }
            Self::Usage(cause) => {
                print_diagnostics(&[Diagnostic::error(cause)]);
                ExitCode::from(2)
            }
            Self::Reported => ExitCode::FAILURE,
            Self::ClosedPipe => ExitCode::SUCCESS,
        }
    }
}

/// Prints to standard error.
pub(super) fn print_diagnostics<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    let mut stderr = io::stderr().lock();
    for diagnostic in diagnostics {
        // If that is closed there is nobody left to tell.
        writeln!(stderr, "{diagnostic}").ok();
    }
}

impl From<Diagnostic> for Failure {
    fn from(problem: Diagnostic) -> Self {
        Self::Problems(vec![problem])
    }
}

impl From<Vec<Diagnostic>> for Failure {
    fn from(problems: Vec<Diagnostic>) -> Self {
        Self::Problems(problems)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::message(error),
        }
    }
}
