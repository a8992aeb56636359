//! What a call's deltas come to, once it has ended.

use alloc::string::String;

use crate::Text;
use crate::json::{MAX_DEPTH, Scanner, validate};

/// A call's arguments, and whether they are valid.
pub(super) fn whole_arguments(joined: String) -> (Text<'static>, bool) {
    match joined.trim_ascii() {
        "" => ("{}".into(), false),
        "null" => ("{}".into(), true),
        text if validate(text).is_ok() => (joined.into(), true),
        text => match last_snapshot(text) {
            Some(snapshot) => (Text::copy(snapshot), true),
            None => (joined.into(), false),
        },
    }
}

/// Some servers resend all the arguments so far, so the joined text is a run of ever longer starts
/// of the last value. The end of arguments that were merely cut, however whole it looks, is not that.
fn last_snapshot(joined: &str) -> Option<&str> {
    let start = last_object_start(joined.as_bytes())?;
    let (mut earlier, snapshot) = joined.split_at_checked(start)?;
    Scanner::new(MAX_DEPTH)
        .scan(snapshot.as_bytes(), &mut ())
        .ok()?
        .filter(|&end| end == snapshot.len())?;
    earlier = earlier.strip_prefix("{}").unwrap_or(earlier);
    let mut earlier = earlier.as_bytes();
    while !earlier.is_empty() {
        let mut same = crate::unchecked::runs::common_prefix(earlier, snapshot.as_bytes());
        // The match may have run on into the next snapshot, if this one ended before an object.
        if same < earlier.len() && earlier.get(same) != Some(&b'{') {
            same = earlier.get(..same)?.iter().rposition(|&byte| byte == b'{')?;
        }
        earlier = earlier.get(same..).filter(|_| same > 0)?;
    }
    Some(snapshot)
}

/// Where the object starts that `text` ends with, found by reading backwards.
fn last_object_start(text: &[u8]) -> Option<usize> {
    let (mut depth, mut in_string) = (0_usize, false);
    for (at, &byte) in text.iter().enumerate().rev() {
        match byte {
            b'"' => {
                let backslashes = text.get(..at)?.iter().rev().take_while(|&&b| b == b'\\').count();
                in_string ^= backslashes % 2 == 0;
            }
            _ if in_string => {}
            b'}' => depth += 1,
            b'{' if depth == 1 => return Some(at),
            b'{' => depth = depth.checked_sub(1)?,
            _ => {}
        }
    }
    None
}
