//! Walks the top level of JSON text that is known to be valid.

use super::spells;
use crate::unchecked::runs;

/// The members of an object or the elements of an array. Any other value has none.
#[derive(Clone, Debug)]
pub(crate) struct Members<'a> {
    /// What follows the last member, from its comma or the opening bracket.
    rest: &'a str,
    keyed: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Member<'a> {
    /// The key as it is spelled between its quotes; empty in an array.
    pub(crate) key: &'a str,
    pub(crate) value: &'a str,
}

impl Member<'_> {
    pub(crate) fn is(&self, key: &str) -> bool {
        spells(self.key.as_bytes(), key)
    }
}

impl<'a> Members<'a> {
    pub(crate) fn new(json: &'a str) -> Self {
        let rest = json.trim_ascii_start();
        Self { rest, keyed: rest.as_bytes().first() == Some(&b'{') }
    }

    /// Takes a separator and the value after it.
    #[inline]
    fn take_value(&mut self) -> Option<&'a str> {
        let [b'{' | b'[' | b',' | b':', rest @ ..] = self.rest.as_bytes().trim_ascii_start() else {
            return None;
        };
        let start = self.rest.len() - rest.trim_ascii_start().len();
        let (before, rest) = self.rest.split_at_checked(value_end(self.rest.as_bytes(), start)?)?;
        self.rest = rest;
        before.get(start..)
    }
}

impl<'a> Iterator for Members<'a> {
    type Item = Member<'a>;

    fn next(&mut self) -> Option<Member<'a>> {
        let key = if self.keyed { unquote(self.take_value()?)? } else { "" };
        Some(Member { key, value: self.take_value()? })
    }
}

/// The JSON is valid, so only strings and brackets need following.
fn value_end(json: &[u8], start: usize) -> Option<usize> {
    let (mut at, mut depth) = (start, 0_usize);
    loop {
        match json.get(at)? {
            b'"' => {
                at = runs::plain_end(json, at + 1);
                while *json.get(at)? != b'"' {
                    at = runs::plain_end(json, at + 2);
                }
                if depth == 0 {
                    return Some(at + 1);
                }
            }
            b'{' | b'[' => depth += 1,
            b'}' | b']' | b',' | ..=b' ' if depth == 0 => return (at > start).then_some(at),
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}

/// The inside of a string value, still escaped.
pub(crate) fn unquote(value: &str) -> Option<&str> {
    value.strip_prefix("\"")?.strip_suffix("\"")
}
