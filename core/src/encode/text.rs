//! Small questions about text, and about JSON that is kept as text.

use crate::json::{Members, next_token};

#[cfg_attr(not(target_os = "none"), inline)]
#[cfg_attr(target_os = "none", inline(never))]
pub(super) fn is_blank(text: &str) -> bool {
    text.trim_ascii_start().is_empty()
}

#[inline]
pub(super) fn is_object(json: &str) -> bool {
    next_token(json.as_bytes(), &mut 0) == Some(b'{')
}

/// The JSON text of one field of an object. `null` and `""` count as unset.
pub(super) fn field<'a>(object: &'a str, key: &str) -> &'a str {
    let member = Members::new(object).find(|member| member.key == key);
    let value = member.map_or("", |member| member.value);
    if matches!(value.as_bytes(), [b'n', ..] | b"\"\"") { "" } else { value }
}

/// Whether `json` is the string `text`, with no escapes.
pub fn is_spelled(json: &str, text: &str) -> bool {
    matches!(json.as_bytes(), [b'"', inside @ .., b'"'] if inside == text.as_bytes())
}
