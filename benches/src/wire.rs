//! The dialects, and how their bodies divide into events.

use tokenwire_core::{Dialect, adapters};

/// A built-in dialect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the variants are the dialects' names")]
pub enum Wire {
    OpenAiChat,
    OpenAiResponses,
    Anthropic,
    Gemini,
    Ollama,
    Bedrock,
    Cohere,
}

/// What separates a body's events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framing {
    /// A blank line.
    Sse,
    /// A line end.
    Lines,
    /// The length at the start of each AWS event-stream message.
    Aws,
}

/// How a body arrives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reads {
    /// One event a read, as from a live model.
    Events,
    /// This many bytes a read.
    Bytes(usize),
}

impl Reads {
    /// The worst case, a TCP segment and a TLS record, each with its name in a report.
    pub const SIZES: [(&str, Self); 3] = [
        ("reads-1", Self::Bytes(1)),
        ("reads-1400", Self::Bytes(1400)),
        ("reads-16k", Self::Bytes(16 * 1024)),
    ];
}

impl Wire {
    /// Every dialect.
    pub const ALL: [Self; 7] = [
        Self::OpenAiChat,
        Self::OpenAiResponses,
        Self::Anthropic,
        Self::Gemini,
        Self::Ollama,
        Self::Bedrock,
        Self::Cohere,
    ];

    /// The name of the dialect and of its route.
    pub fn name(self) -> &'static str {
        match self {
            Self::OpenAiChat => "openai-chat",
            Self::OpenAiResponses => "openai-responses",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::Ollama => "ollama",
            Self::Bedrock => "bedrock",
            Self::Cohere => "cohere",
        }
    }

    /// What separates its events.
    pub fn framing(self) -> Framing {
        match self {
            Self::Ollama => Framing::Lines,
            Self::Bedrock => Framing::Aws,
            _ => Framing::Sse,
        }
    }

    /// What tokenwire decodes it with.
    pub fn dialect(self) -> &'static Dialect {
        let route = adapters::ALL.iter().find(|route| route.endpoint().name == self.name());
        route.expect("every dialect is a route").dialect()
    }

    /// Cuts `body` into reads, which join to it again.
    pub fn split(self, mut body: &[u8], reads: Reads) -> Vec<&[u8]> {
        let next_read = || {
            let len = match reads {
                Reads::Bytes(len) => Some(len),
                Reads::Events => self.framing().event_len(body),
            };
            let len = len.unwrap_or(usize::MAX).max(1).min(body.len());
            body.split_off(..len).filter(|read| !read.is_empty())
        };
        std::iter::from_fn(next_read).collect()
    }
}

impl Framing {
    fn event_len(self, body: &[u8]) -> Option<usize> {
        if self == Self::Aws {
            return Some(u32::from_be_bytes(*body.first_chunk()?) as usize);
        }
        let mut len = 0;
        body.split_inclusive(|&byte| byte == b'\n').find_map(|line| {
            len += line.len();
            (self == Self::Lines || line.trim_ascii().is_empty()).then_some(len)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_event_ends_at_a_blank_line_or_with_the_body() {
        let reads = Wire::Gemini.split(b"a\nb\n\nc\r\n\r\nd", Reads::Events);
        assert_eq!(reads, [&b"a\nb\n\n"[..], b"c\r\n\r\n", b"d"]);
    }

    #[test]
    fn a_cut_aws_message_is_the_last_read() {
        let reads = Wire::Bedrock.split(b"\0\0\0\x05a\0\0\0\x09b", Reads::Events);
        assert_eq!(reads, [b"\0\0\0\x05a", b"\0\0\0\x09b"]);
    }
}
