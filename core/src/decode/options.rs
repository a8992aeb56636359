//! What a caller may choose about decoding.

/// A decoder's limits and switches. Past a limit, the reply ends with `LIMIT_EXCEEDED`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct DecodeOptions {
    /// The most bytes of payload in one event: 32 MiB by default, and 2 GiB at most.
    pub max_event_bytes: usize,
    /// The most bytes of text, arguments and replay data in one reply: 64 MiB by default.
    pub max_reply_bytes: usize,
    /// The most levels of JSON nesting: 128 by default, and 256 at most.
    pub max_depth: u16,
    /// The most blocks in one reply: 4,096 by default.
    pub max_blocks: u32,
    /// Skips and counts an event that is not JSON, where by default it ends the reply.
    pub skip_malformed: bool,
    /// Reports replay data, opaque blocks and citations, as by default. Without them, a small
    /// scratch is enough.
    pub extras: bool,
    /// Remembers the last event's shape, as by default. It changes only the speed.
    pub memo: bool,
    /// What to do with reasoning that a model writes into its text.
    pub think_tags: ThinkTags,
}

impl Default for DecodeOptions {
    fn default() -> Self {
        Self {
            max_event_bytes: 32 << 20,
            max_reply_bytes: 64 << 20,
            max_depth: 128,
            max_blocks: 4096,
            skip_malformed: false,
            extras: true,
            memo: true,
            think_tags: ThinkTags::Keep,
        }
    }
}

/// What to do with `<think>` tags in a reply's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub enum ThinkTags {
    /// Leave them in the text.
    #[default]
    Keep,
    /// If the text opens with `<think>`, what precedes `</think>` is reasoning.
    Split,
    /// What precedes `</think>` is reasoning, for a chat template that writes the opening tag.
    StartsInside,
}
