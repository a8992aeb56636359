//! Writes to stdout and stderr, so that a provider's text cannot command a terminal.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::{borrow::Cow, fmt::Display};

use serde::Serialize;
use tracing_subscriber::{filter::Targets, fmt::format::debug_fn, prelude::*};

/// `text` without the control characters that start an escape sequence, move the cursor back or
/// reverse what follows.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| {
        (c.is_control() && !matches!(c, '\n' | '\t')) || matches!(c, '\u{202d}' | '\u{202e}')
    };
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.replace('\r', "").replace(is_unsafe, "\u{fffd}").into()
}

/// Writes a line to stderr. Unlike `eprintln!`, it does not panic when nobody reads it.
pub(crate) fn note(line: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&line.to_string()));
}

/// Whether stderr is a terminal that can draw over a line.
pub(crate) fn can_redraw() -> bool {
    io::stderr().is_terminal() && !console::is_dumb()
}

pub(crate) fn clear_line() {
    if can_redraw() {
        let _ = console::Term::stderr().clear_line();
    }
}

pub(crate) fn show_warnings() {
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

/// One JSON value a line, on stdout. A failure to write is kept for [`flush`](Self::flush).
pub(crate) struct JsonLines {
    out: BufWriter<Stdout>,
    is_terminal: bool,
    written: io::Result<()>,
}

impl JsonLines {
    pub(crate) fn new() -> Self {
        let out = BufWriter::with_capacity(64 << 10, io::stdout());
        Self { out, is_terminal: io::stdout().is_terminal(), written: Ok(()) }
    }

    pub(crate) fn push(&mut self, value: &impl Serialize) {
        if self.written.is_ok() {
            self.written = self.write(value);
        }
    }

    fn write(&mut self, value: &impl Serialize) -> io::Result<()> {
        if self.is_terminal {
            // JSON lets the controls above ASCII through, and some terminals obey them.
            for c in serde_json::to_string(value)?.chars() {
                match c.is_control() {
                    true => write!(self.out, "\\u{:04x}", u32::from(c))?,
                    false => write!(self.out, "{c}")?,
                }
            }
        } else {
            serde_json::to_writer(&mut self.out, value)?;
        }
        self.out.write_all(b"\n")
    }

    pub(crate) fn flush(&mut self) -> io::Result<()> {
        std::mem::replace(&mut self.written, Ok(()))?;
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_control_character_reaches_a_terminal() {
        let shown = super::printable("a\x1b[2J\u{9b}1m\x07\x08\r\n\tb");
        assert_eq!(shown, "a\u{fffd}[2J\u{fffd}1m\u{fffd}\u{fffd}\n\tb");
    }
}
