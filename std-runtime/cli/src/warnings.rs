//! Shows the library's warnings, such as retries, on stderr.

use std::io::{self, Write};

use tracing_subscriber::{filter::Targets, fmt::format::debug_fn, prelude::*};

use crate::output::{clear_line, note};

pub(crate) fn show() {
    // Each message says in words what its other fields hold.
    let message = debug_fn(|line, field, value| match field.name() {
        "message" => write!(line, "warning: {value:?}"),
        _ => Ok(()),
    });
    let lines = tracing_subscriber::fmt::layer().fmt_fields(message);
    let lines = lines.without_time().with_target(false).with_level(false);
    let ours = Targets::new().with_target("tokenwire", tracing::Level::WARN);
    tracing_subscriber::registry().with(ours).with(lines.with_writer(|| OverSpinner)).init();
}

/// Stderr, where a line first clears the spinner that may be in its way.
struct OverSpinner;

impl Write for OverSpinner {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        clear_line();
        note(String::from_utf8_lossy(line).trim());
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
