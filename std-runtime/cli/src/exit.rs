//! How a command fails.

use std::{io, process::ExitCode};

use tokenwire::{Error, ErrorCode};

use crate::output::note;

#[derive(Debug)]
pub(crate) enum Exit {
    /// The call failed, or was cancelled.
    Call(Error),
    /// The arguments, or a file that they name, cannot be used.
    Usage(String),
    /// The output cannot be written.
    Io(io::Error),
    /// Ctrl-C, with no call under way.
    Interrupted,
}

impl Exit {
    /// Blames the user's arguments or files for an error of the library.
    pub(crate) fn usage(error: Error) -> Self {
        Self::Usage(error.failure().message.to_string())
    }

    pub(crate) fn report(self) -> ExitCode {
        let (status, message) = match self {
            Self::Call(error) if error.code() == ErrorCode::Aborted => return 130.into(),
            Self::Interrupted => return 130.into(),
            // The reader, such as `head`, has all that it wants.
            Self::Io(error) if error.kind() == io::ErrorKind::BrokenPipe => return 0.into(),
            Self::Call(error) => (1, describe(&error)),
            Self::Io(error) => (1, error.to_string()),
            Self::Usage(message) => (2, message),
        };
        note(format_args!("error: {message}"));
        status.into()
    }
}

/// An error with what a user needs to follow it up.
pub(crate) fn describe(error: &Error) -> String {
    let failure = error.failure();
    let status = failure.status.map(|status| format!("HTTP {status}"));
    let details = [
        status.filter(|status| !failure.message.starts_with(status)),
        error.retry_after().map(|wait| format!("retry after {wait:?}")),
        failure.request_id.as_ref().map(|id| format!("request {id}")),
    ];
    match details.into_iter().flatten().collect::<Vec<_>>().join(", ") {
        details if details.is_empty() => error.to_string(),
        details => format!("{error} ({details})"),
    }
}

impl From<Error> for Exit {
    fn from(error: Error) -> Self {
        Self::Call(error)
    }
}

impl From<io::Error> for Exit {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}
