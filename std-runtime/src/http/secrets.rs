//! Keeps a request's keys out of everything that is shown or stored.

use std::fmt;

/// The secrets of one request.
#[derive(Clone, Default)]
pub(crate) struct Secrets(pub(crate) Vec<String>);

impl Secrets {
    /// A shorter key is a placeholder for a local server, and would match ordinary words.
    const SHORTEST: usize = 4;
    /// So much of a key's start counts as the key, since a quotation may have been cut short.
    const TELLING: usize = 12;

    fn telling(&self) -> impl Iterator<Item = (&str, &str)> {
        let secrets = self.0.iter().filter(|secret| secret.len() >= Self::SHORTEST);
        secrets.map(|secret| (&**secret, secret.get(..Self::TELLING).unwrap_or(secret)))
    }

    pub(crate) fn redact(&self, text: &str) -> String {
        self.telling().fold(text.into(), |text, (secret, start)| {
            let (mut clean, mut rest) = (String::new(), &*text);
            while let Some(at) = rest.find(start) {
                let same = rest[at..].chars().zip(secret.chars()).take_while(|(a, b)| a == b);
                clean.extend([&rest[..at], "[redacted]"]);
                rest = &rest[at + same.map(|(c, _)| c.len_utf8()).sum::<usize>()..];
            }
            clean + rest
        })
    }

    #[cfg(feature = "cache")]
    pub(crate) fn occur_in(&self, bytes: &[u8]) -> bool {
        let text = String::from_utf8_lossy(bytes);
        // A placeholder such as `ollama` is in many replies, and guards nothing.
        self.0.iter().any(|secret| secret.len() >= 8 && text.contains(secret))
    }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[redacted]")
    }
}
