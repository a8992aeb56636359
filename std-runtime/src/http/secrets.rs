//! Keeps a request's keys out of everything that is shown or stored.

use std::fmt;

/// The secrets of one request.
#[derive(Clone, Default)]
pub(crate) struct Secrets(pub(crate) Vec<String>);

impl Secrets {
    /// A shorter key would match ordinary words even in an error message.
    const SHORTEST: usize = 4;
    /// So much of a key's start counts as the key, since a quotation may have been cut short.
    const TELLING: usize = 12;

    /// Every secret is sought in the original text, since one may start like another or hold it.
    pub(crate) fn redact(&self, text: &str) -> String {
        let (mut clean, mut hidden_until) = (String::with_capacity(text.len()), 0);
        for (at, c) in text.char_indices() {
            let quoted = self.0.iter().filter_map(|secret| Self::quotation(&text[at..], secret));
            let end = quoted.max().map(|length| at + length);
            match end {
                _ if at < hidden_until => {}
                Some(_) => clean.push_str("[redacted]"),
                None => clean.push(c),
            }
            hidden_until = hidden_until.max(end.unwrap_or(0));
        }
        clean
    }

    /// How many bytes at the start of `text` quote `secret`, if they give enough of it.
    fn quotation(text: &str, secret: &str) -> Option<usize> {
        let (mut rest, mut matched) = (text, 0);
        for c in secret.chars() {
            let Some(after) = strip_spelling(rest, c) else { break };
            (rest, matched) = (after, matched + c.len_utf8());
        }
        let enough = secret.len().clamp(Self::SHORTEST, Self::TELLING);
        (matched >= enough).then(|| text.len() - rest.len())
    }

    /// Leaves out a key such as `ollama`, which is in many prompts and replies, and guards nothing.
    #[cfg(any(feature = "cache", feature = "testing"))]
    pub(crate) fn without_placeholders(&self) -> Self {
        Self(self.0.iter().filter(|secret| secret.len() >= 8).cloned().collect())
    }

    #[cfg(feature = "cache")]
    pub(crate) fn occur_in(&self, bytes: &[u8]) -> bool {
        let text = String::from_utf8_lossy(bytes);
        self.0.iter().any(|secret| text.contains(secret))
    }
}

/// What follows `c` at the start of `text`. JSON may have escaped it, and a gateway done so again.
fn strip_spelling(text: &str, c: char) -> Option<&str> {
    text.strip_prefix(c).or_else(|| {
        let escape = [r"\\\", r"\\", r"\"].iter().find_map(|start| text.strip_prefix(start))?;
        if let ('/' | '"', Some(rest)) = (c, escape.strip_prefix(c)) {
            return Some(rest);
        }
        let (digits, rest) = escape.strip_prefix('u')?.split_at_checked(4)?;
        (u32::from_str_radix(digits, 16) == Ok(c.into())).then_some(rest)
    })
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[redacted]")
    }
}
