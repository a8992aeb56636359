//! A captured value.

use crate::json::{Kind, Members, unquote};

/// A value of an event, as the wire spelled it.
#[derive(Clone, Copy, Debug, Default)]
pub struct WireValue<'a> {
    /// A string is without its quotes.
    pub(super) raw: &'a [u8],
    pub(super) kind: Kind,
    pub(super) escaped: bool,
}

impl<'a> WireValue<'a> {
    /// The value's JSON text. A string is without its quotes, and its escapes are not undone.
    pub fn raw(self) -> &'a str {
        crate::bytes::utf8(self.raw).unwrap_or_default()
    }

    /// Whether it is a string.
    pub fn is_string(self) -> bool {
        self.kind == Kind::String
    }

    /// An object's keys, as they are spelled, with their values.
    pub fn fields(self) -> impl Iterator<Item = (&'a str, Self)> {
        let object = if self.kind == Kind::Object { self.raw() } else { "" };
        Members::new(object).filter_map(|member| Some((member.key, Self::of(member.value)?)))
    }

    pub(super) fn get(self, key: &str) -> Option<Self> {
        self.fields().find(|field| field.0 == key).map(|field| field.1)
    }

    fn of(json: &'a str) -> Option<Self> {
        let kind = match json.as_bytes().first()? {
            b'"' => Kind::String,
            b'{' => Kind::Object,
            b'[' => Kind::Array,
            b'n' => Kind::Null,
            b't' | b'f' => Kind::Boolean,
            _ => Kind::Number,
        };
        let raw = unquote(json).unwrap_or(json).as_bytes();
        Some(Self { raw, kind, escaped: kind == Kind::String })
    }

    /// Text that is no JSON string, and so has no escapes to undo.
    pub(super) fn plain(raw: &'a [u8]) -> Self {
        Self { raw, ..Self::default() }
    }

    /// A count. Some providers write one as `12.0`, or as a string.
    pub(super) fn count(self) -> Option<u32> {
        let mut count = 0;
        for &byte in self.raw {
            count = match byte {
                b'0'..=b'9' => (count * 10 + u64::from(byte - b'0')).min(u32::MAX.into()),
                b'.' => break,
                _ => return None,
            };
        }
        Some(count as u32)
    }
}
