//! Walks the top level of JSON text that is known to be valid.

use super::spells;
use crate::unchecked::runs;

/// The members of an object or the elements of an array. Any other value has none.
#[derive(Clone, Debug)]
pub(crate) struct Members<'a> {
    json: &'a str,
    /// Where the comma or the opening bracket before the next member is sought.
    at: usize,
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
        let json = json.trim_ascii_start();
        Self { json, at: 0, keyed: json.as_bytes().first() == Some(&b'{') }
    }

    /// Passes a separator, and returns where the value after it starts.
    #[inline(always)]
    fn after_separator(&self, mut at: usize) -> Option<usize> {
        let (json, mut separated) = (self.json.as_bytes(), false);
        loop {
            match json.get(at)? {
                ..=b' ' => {}
                _ if separated => return Some(at),
                b'{' | b'[' | b',' | b':' => separated = true,
                _ => return None,
            }
            at += 1;
        }
    }

    /// Like `next`. Given the text from a value on, `known_len` may tell how long the value is.
    #[inline]
    pub(crate) fn next_with(
        &mut self,
        known_len: &mut dyn FnMut(&[u8]) -> Option<usize>,
    ) -> Option<Member<'a>> {
        let json = self.json.as_bytes();
        let (mut key, mut start) = ("", self.after_separator(self.at)?);
        if self.keyed {
            json.get(start).filter(|&&byte| byte == b'"')?;
            let end = string_end(json, start + 1)?;
            (key, start) = (self.json.get(start + 1..end)?, self.after_separator(end + 1)?);
        }
        self.at = match json.get(start..)? {
            [b'"', ..] => string_end(json, start + 1)? + 1,
            rest => known_len(rest).map(|len| start + len).or_else(|| value_end(json, start))?,
        };
        Some(Member { key, value: self.json.get(start..self.at)? })
    }
}

impl<'a> Iterator for Members<'a> {
    type Item = Member<'a>;

    fn next(&mut self) -> Option<Member<'a>> {
        self.next_with(&mut |_| None)
    }
}

/// The index of the closing quote.
#[inline(always)]
fn string_end(json: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at = runs::plain_end(json, at);
        if *json.get(at)? == b'"' {
            return Some(at);
        }
        at += 2;
    }
}

/// The end of a value that is no string. It is valid, so only strings and brackets need following.
fn value_end(json: &[u8], start: usize) -> Option<usize> {
    let (mut at, mut depth) = (start, 0_usize);
    loop {
        match json.get(at)? {
            b'"' => at = string_end(json, at + 1)?,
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
    value.strip_circumfix("\"", "\"")
}
