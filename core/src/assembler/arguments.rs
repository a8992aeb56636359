//! What a call's deltas come to, once it has ended.

use alloc::string::String;

use crate::json::{MAX_DEPTH, Scanner, validate};
use crate::{JsonError, Text};

/// A call's arguments, and whether they are valid. Its last delta starts at `last_delta`.
pub(super) fn whole_arguments(joined: String, last_delta: usize) -> (Text<'static>, bool) {
    let text = joined.trim_ascii();
    let snapshot = match (text, validate(text)) {
        ("", _) => return ("{}".into(), false),
        ("null", _) => return ("{}".into(), true),
        (_, Ok(())) => return (joined.into(), true),
        // `{"a":{"a":1}` may also be a value that was cut. A snapshot would have come in one piece.
        (_, Err(JsonError::Incomplete)) => last_snapshot(text)
            .filter(|&snapshot| joined.get(last_delta..).map(str::trim_ascii) == Some(snapshot)),
        (_, Err(_)) => last_snapshot(text),
    };
    match snapshot {
        Some(snapshot) => (Text::copy(snapshot), true),
        None => (joined.into(), false),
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
    earlier = earlier.trim_prefix("{}");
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
