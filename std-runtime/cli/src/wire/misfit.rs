//! Says why a recording failed: it is empty, an editor changed it, or its dialect is another.

use tokenwire::{Decoder, Event};

const DIALECTS: [&str; 7] =
    ["openai-chat", "openai-responses", "anthropic", "gemini", "ollama", "bedrock", "cohere"];
const MAX_BYTES: usize = 256 << 10;

/// The start of a recording.
#[derive(Default)]
pub(super) struct Sample(Vec<u8>);

impl Sample {
    pub(super) fn extend(&mut self, bytes: &[u8]) {
        self.0.extend(bytes.iter().take(MAX_BYTES - self.0.len()));
    }

    /// What may be wrong, given that it failed as the dialect `tried`.
    pub(super) fn advice(&self, tried: &str) -> Option<String> {
        if self.0.trim_ascii().is_empty() {
            return Some("the input is empty".into());
        }
        if self.has_lost_its_framing() {
            return Some(
                "each `data:` must start its line, and an empty line must end each event".into(),
            );
        }
        let name = [tried].into_iter().chain(DIALECTS).find(|name| self.speaks(name))?;
        (name != tried)
            .then(|| format!("the input looks like another dialect: try --dialect {name}"))
    }

    fn has_lost_its_framing(&self) -> bool {
        let lines = || self.0.trim_ascii().split(|&byte| byte == b'\n');
        let data = || lines().filter(|line| line.trim_ascii_start().starts_with(b"data:"));
        let has_breaks = lines().any(|line| matches!(line, b"" | b"\r"));
        data().any(|line| !line.starts_with(b"data:")) || (data().count() > 1 && !has_breaks)
    }

    /// Whether that dialect finds a block in it.
    fn speaks(&self, name: &str) -> bool {
        let Ok(dialect) = super::dialect(name) else { return false };
        let (mut decoder, mut has_block) = (Decoder::new(dialect), false);
        let mut sink = |event: Event<'_>| has_block |= matches!(event, Event::BlockStart { .. });
        decoder.feed(&self.0, &mut sink);
        decoder.end(sink);
        has_block
    }
}
