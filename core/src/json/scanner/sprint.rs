//! The scanner's fast path, for compact JSON whose tokens lie within the read.
//!
//! Its state is its place in the code, so nothing is dispatched. At anything unusual or wrong, it
//! hands over to `step`, which alone knows the whole grammar.

use super::{Kind, Scanner, State, Visitor};
use crate::json::{JsonError, NumberScanner};
use crate::unchecked::runs;

const NULL: u32 = u32::from_ne_bytes(*b"null");
const TRUE: u32 = u32::from_ne_bytes(*b"true");
const FALS: u32 = u32::from_ne_bytes(*b"fals");

impl Scanner {
    /// Starts at an object, or at any value inside a container. Returns where it stopped, and in
    /// which state.
    #[inline(never)]
    pub(super) fn sprint(
        &mut self,
        input: &[u8],
        mut at: usize,
        visitor: &mut impl Visitor,
    ) -> Result<(usize, State), JsonError> {
        let byte_at = |at: usize| input.get(at).copied().unwrap_or(0);
        'value: loop {
            'key: {
                let (start, byte) = (at, byte_at(at));
                if byte == b'"' {
                    at = runs::plain_ascii_end(input, start + 1);
                    if byte_at(at) == b'"' {
                        visitor.plain_scalar(Kind::String, start + 1, at);
                    } else {
                        visitor.begin_scalar(Kind::String, start + 1);
                        let Some(end) = self.string.scan(input, at)? else {
                            return Ok((input.len(), State::InString));
                        };
                        visitor.end_scalar(end, self.string.take_shrinkage());
                        at = end;
                    }
                    at += 1;
                } else if byte | 0x20 == b'{' {
                    self.open(byte == b'[', at, visitor)?;
                    at += 2;
                    match (byte, byte_at(start + 1)) {
                        (b'{', b'"') => break 'key,
                        (b'{', b'}') | (b'[', b']') => self.close(at, true, visitor),
                        (b'{', _) => return Ok((start + 1, State::FirstKey)),
                        (_, ..=b' ') => return Ok((start + 1, State::FirstValue)),
                        _ => {
                            at -= 1;
                            continue 'value;
                        }
                    }
                    if self.depth == 0 {
                        return Ok((at, State::Done));
                    }
                } else if byte > b'9' {
                    let kind;
                    (kind, at) = match u32::from_ne_bytes(runs::chunk_at(input, at)) {
                        NULL => (Kind::Null, at + 4),
                        TRUE => (Kind::Boolean, at + 4),
                        FALS if byte_at(at + 4) == b'e' => (Kind::Boolean, at + 5),
                        _ => return Ok((at, State::Value)),
                    };
                    visitor.plain_scalar(kind, start, at);
                } else if byte == b' ' {
                    at += 1;
                    continue 'value;
                } else if let Some(end) = NumberScanner::whole(input, at) {
                    at = end;
                    visitor.plain_scalar(Kind::Number, start, at);
                } else {
                    return Ok((at, State::Value));
                }
                if runs::chunk_at(input, at) == *b",\"" && !self.in_array() {
                    at += 2;
                    break 'key;
                }
                while byte_at(at) != b',' {
                    match byte_at(at) {
                        b' ' => at = runs::spaces_end(input, at),
                        byte if byte == if self.in_array() { b']' } else { b'}' } => {
                            at += 1;
                            self.close(at, false, visitor);
                            if self.depth == 0 {
                                return Ok((at, State::Done));
                            }
                        }
                        _ => return Ok((at, State::AfterValue)),
                    }
                }
                at += 1;
                if self.in_array() {
                    continue 'value;
                } else if byte_at(at) == b'"' {
                    at += 1;
                } else if byte_at(at) == b' ' && byte_at(at + 1) == b'"' {
                    at += 2;
                } else {
                    return Ok((at, State::NextKey));
                }
            }
            let end = runs::plain_ascii_end(input, at);
            if runs::chunk_at(input, end) != *b"\":" {
                return Ok((at, State::InKey));
            }
            visitor.plain_key(input, at..end);
            at = end + 2;
        }
    }
}
