//! How a reply ended, and what it cost.

use crate::{ErrorCode, Failure, Text};

/// Why a reply ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(tag = "kind", rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum FinishReason<'a> {
    /// The model had said everything.
    Stop,
    /// The model waits for the results of its tool calls.
    ToolCalls,
    /// The token limit cut the reply.
    MaxTokens,
    /// A reason that only this provider has.
    Other {
        /// The provider's word for it.
        wire: Text<'a>,
    },
    /// The call failed.
    Error {
        /// Why.
        failure: Failure<'a>,
    },
    /// The caller cancelled.
    Aborted {
        /// Its code is `ABORTED`.
        failure: Failure<'a>,
    },
}

impl<'a> FinishReason<'a> {
    /// The failure, unless the reply ended well.
    pub fn failure(&self) -> Option<&Failure<'a>> {
        match self {
            Self::Error { failure } | Self::Aborted { failure } => Some(failure),
            _ => None,
        }
    }

    /// Copies whatever is borrowed.
    #[cfg(feature = "alloc")]
    pub fn into_owned(self) -> FinishReason<'static> {
        match self {
            Self::Stop => FinishReason::Stop,
            Self::ToolCalls => FinishReason::ToolCalls,
            Self::MaxTokens => FinishReason::MaxTokens,
            Self::Other { wire } => FinishReason::Other { wire: wire.into_owned() },
            Self::Error { failure } | Self::Aborted { failure } => failure.into_owned().into(),
        }
    }
}

impl<'a> From<Failure<'a>> for FinishReason<'a> {
    fn from(failure: Failure<'a>) -> Self {
        match failure.code {
            ErrorCode::Aborted => Self::Aborted { failure },
            _ => Self::Error { failure },
        }
    }
}

/// Token counts. The three input counts are disjoint, and add up to the whole prompt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "camelCase"))]
pub struct Usage {
    /// Prompt tokens that were neither read from the provider's cache nor written to it.
    pub input_tokens: u64,
    /// Prompt tokens read from the cache.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub cache_read_tokens: Option<u64>,
    /// Prompt tokens written to the cache.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub cache_write_tokens: Option<u64>,
    /// Generated tokens, reasoning included.
    pub output_tokens: u64,
    /// The part of the output that was reasoning.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub reasoning_tokens: Option<u64>,
}

impl Usage {
    /// The whole prompt, its cached parts included.
    ///
    /// ```
    /// # use tokenwire_core::Usage;
    /// let usage = Usage { input_tokens: 4, cache_read_tokens: Some(6), ..Usage::default() };
    /// assert_eq!(usage.prompt_tokens(), 10);
    /// ```
    pub fn prompt_tokens(&self) -> u64 {
        let cached = [self.cache_read_tokens, self.cache_write_tokens].into_iter().flatten();
        cached.fold(self.input_tokens, u64::saturating_add)
    }
}
