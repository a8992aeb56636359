//! Writes for a person, so that a provider's text cannot command a terminal.

use std::io::{self, IsTerminal, Write};
use std::{borrow::Cow, fmt::Display};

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

#[cfg(test)]
mod tests {
    #[test]
    fn no_control_character_reaches_a_terminal() {
        let shown = super::printable("a\x1b[2J\u{9b}1m\x07\x08\r\n\tb");
        assert_eq!(shown, "a\u{fffd}[2J\u{fffd}1m\u{fffd}\u{fffd}\n\tb");
    }
}
