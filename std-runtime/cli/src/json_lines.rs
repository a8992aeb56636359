//! Writes for a program.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

use serde::Serialize;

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
