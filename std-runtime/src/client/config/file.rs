//! The shape of the configuration file.

use std::{collections::BTreeMap, path::PathBuf, time::Duration};

use serde::Deserialize;
use toml::Spanned;

use crate::{Settings, ThinkTags};

/// Read first, so that the keys of a later format are not reported as mistakes.
#[derive(Deserialize)]
pub(super) struct Header {
    pub(super) version: Option<Spanned<u32>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct File {
    #[serde(rename = "version")]
    _version: Option<u32>,
    #[serde(default)]
    pub(super) retry: Retry,
    #[serde(default)]
    pub(super) timeouts: Timeouts,
    #[serde(default)]
    pub(super) decode: Decode,
    #[serde(default)]
    pub(super) attachments: Attachments,
    pub(super) rest: Option<Rest>,
    pub(super) cache: Option<Spanned<Cache>>,
    #[serde(default)]
    pub(super) routes: BTreeMap<Spanned<String>, Route>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Route {
    pub(super) extends: Option<Spanned<String>>,
    pub(super) base_url: Option<Spanned<String>>,
    pub(super) key_env: Option<Spanned<String>>,
    pub(super) key_header: Option<Spanned<String>>,
    pub(super) headers: BTreeMap<Spanned<String>, String>,
    pub(super) headers_env: BTreeMap<Spanned<String>, Spanned<String>>,
    pub(super) extra: serde_json::Map<String, serde_json::Value>,
    pub(super) remove: Vec<String>,
    pub(super) fallback: Vec<Spanned<String>>,
    pub(super) cache: Option<bool>,
    pub(super) retry: Retry,
    pub(super) timeouts: Timeouts,
    pub(super) decode: Decode,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rest {
    pub(super) after_failures: u32,
    pub(super) period: Seconds,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(
    not(all(feature = "memory-cache", feature = "disk-cache", feature = "redis-cache")),
    allow(dead_code)
)]
pub(super) struct Cache {
    pub(super) store: Store,
    pub(super) dir: Option<PathBuf>,
    pub(super) url: Option<String>,
    pub(super) url_env: Option<String>,
    pub(super) max_bytes: Option<u64>,
    pub(super) max_entry_bytes: Option<usize>,
    pub(super) max_age: Option<Seconds>,
    #[serde(default)]
    pub(super) any_temperature: bool,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Store {
    Memory,
    Disk,
    Redis,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub(super) struct Seconds(Duration);

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        let duration = Duration::try_from_secs_f64(seconds).ok().filter(|time| !time.is_zero());
        duration.map(Self).ok_or("expected a positive number of seconds")
    }
}

impl From<Seconds> for Duration {
    fn from(seconds: Seconds) -> Self {
        seconds.0
    }
}

impl From<Seconds> for Option<Duration> {
    fn from(seconds: Seconds) -> Self {
        Some(seconds.0)
    }
}

/// Declares a table whose keys, where given, replace fields of [`Settings`].
macro_rules! section {
    ($name:ident { $($key:ident: $kind:ty => $($field:ident).+,)* }) => {
        #[derive(Default, Deserialize)]
        #[serde(deny_unknown_fields)]
        pub(super) struct $name {
            $(pub(super) $key: Option<Spanned<$kind>>,)*
        }

        impl $name {
            pub(super) fn apply(&self, settings: &mut Settings) {
                $(if let Some(value) = &self.$key {
                    settings.$($field).+ = (*value.get_ref()).into();
                })*
            }
        }
    };
}

section!(Retry {
    max_retries: u32 => retry.max_retries,
    initial_delay: Seconds => retry.initial_delay,
    max_delay: Seconds => retry.max_delay,
    max_retry_after: Seconds => retry.max_retry_after,
});

section!(Timeouts {
    connect: Seconds => timeouts.connect,
    first_byte: Seconds => timeouts.first_byte,
    idle: Seconds => timeouts.idle,
    content: Seconds => timeouts.content,
    total: Seconds => timeouts.total,
});

section!(Decode {
    max_event_bytes: usize => decode.max_event_bytes,
    max_reply_bytes: usize => decode.max_reply_bytes,
    max_depth: u16 => decode.max_depth,
    max_blocks: u32 => decode.max_blocks,
    skip_malformed: bool => decode.skip_malformed,
    think_tags: ThinkTags => decode.think_tags,
    max_error_bytes: usize => max_error_bytes,
    max_message_chars: usize => max_message_chars,
});

section!(Attachments {
    max_count: usize => attachments.max_count,
    max_bytes: u64 => attachments.max_bytes,
    max_total_bytes: u64 => attachments.max_total_bytes,
    max_pixels: u64 => attachments.max_pixels,
    max_side: u32 => attachments.max_side,
});
