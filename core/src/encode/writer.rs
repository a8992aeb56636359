//! JSON text, straight to a byte sink.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::fmt;

use super::escape;
use crate::json::{Member, Members};
use crate::unchecked::runs;
use crate::{ErrorCode, Failure};

type Sink<'w> = &'w mut dyn FnMut(&[u8]);

/// Writes one body. A failure is only noted, so that generated code has no error paths.
pub struct Writer<'w> {
    /// Where the bytes go if there is no sink. Beside a sink it has no capacity, so that one test
    /// of its room picks the fast path.
    #[cfg(feature = "alloc")]
    body: Vec<u8>,
    sink: Option<Sink<'w>>,
    /// An object or an array has just opened, so its first comma is left out.
    opened: bool,
    /// The string that is being joined has a piece.
    pub(super) has_joined: bool,
    serial: u32,
    failure: Option<(ErrorCode, &'static str)>,
}

impl<'w> Writer<'w> {
    #[inline]
    pub(crate) fn new(sink: Option<Sink<'w>>) -> Self {
        Self {
            #[cfg(feature = "alloc")]
            body: Vec::new(),
            sink,
            opened: false,
            has_joined: false,
            serial: 0,
            failure: None,
        }
    }

    #[cfg(feature = "alloc")]
    #[inline]
    pub(crate) fn into_vec(self) -> Result<Vec<u8>, Failure<'static>> {
        self.result().map(|()| self.body)
    }

    #[inline]
    #[cfg_attr(not(feature = "alloc"), allow(unused_variables))]
    pub(super) fn reserve(&mut self, bytes: usize) {
        #[cfg(feature = "alloc")]
        if self.sink.is_none() {
            self.body = Vec::with_capacity(bytes);
        }
    }

    #[inline]
    pub(crate) fn result(&self) -> Result<(), Failure<'static>> {
        self.failure.map_or(Ok(()), |(code, message)| Err(Failure::new(code, message)))
    }

    #[cold]
    pub(super) fn fail(&mut self, code: ErrorCode, message: &'static str) {
        self.failure.get_or_insert((code, message));
    }

    /// Fails with `UNSUPPORTED`.
    pub fn refuse(&mut self, message: &'static str) {
        self.fail(ErrorCode::Unsupported, message);
    }

    #[cfg_attr(not(target_os = "none"), inline)]
    #[cfg_attr(target_os = "none", inline(never))]
    pub(super) fn bytes(&mut self, bytes: &[u8]) {
        #[cfg(feature = "alloc")]
        if bytes.len() <= self.body.capacity() - self.body.len() {
            return self.body.extend_from_slice(bytes);
        }
        self.overflow(bytes);
    }

    #[cfg_attr(feature = "alloc", cold, inline(never))]
    fn overflow(&mut self, bytes: &[u8]) {
        if let Some(sink) = &mut self.sink {
            sink(bytes);
        } else {
            #[cfg(feature = "alloc")]
            self.body.extend_from_slice(bytes);
        }
    }

    /// Writes JSON text. A comma at its start is dropped where nothing comes before it.
    #[cfg_attr(not(target_os = "none"), inline)]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn put(&mut self, json: &str) {
        match json.as_bytes() {
            [b',', rest @ ..] if self.opened => self.bytes(rest),
            all => self.bytes(all),
        }
        self.opened = matches!(json.as_bytes().last(), Some(b'{' | b'['));
    }

    /// Like [`Self::put`] for one byte other than a comma, in half the flash.
    #[cfg_attr(not(target_os = "none"), inline)]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn put_byte(&mut self, byte: u8) {
        self.bytes(&[byte]);
        self.opened = matches!(byte, b'{' | b'[');
    }

    /// Writes `text` as part of a string whose quotes the caller writes.
    #[cfg_attr(feature = "alloc", inline)]
    pub fn chars(&mut self, text: &str) {
        #[cfg(feature = "alloc")]
        if escape::is_plain(text.as_bytes()) {
            return self.bytes(text.as_bytes());
        }
        self.escape(text.as_bytes());
    }

    #[inline(never)]
    fn escape(&mut self, mut text: &[u8]) {
        #[cfg(feature = "alloc")]
        if self.sink.is_none() {
            text = escape::blocks(text, &mut self.body);
        }
        while let Some((run, rest)) = text.split_at_checked(runs::plain_end(text, 0)) {
            self.bytes(run);
            let [special, rest @ ..] = rest else { return };
            match escape::of(*special) {
                ([backslash, letter, ..], 2) => self.bytes(&[backslash, letter]),
                (long, _) => self.bytes(&long),
            }
            text = rest;
        }
    }

    /// Writes whatever `write` does as part of a string.
    pub fn escaped(&mut self, write: impl FnOnce(&mut Writer<'_>)) {
        let mut sink = |bytes: &[u8]| self.escape(bytes);
        let mut inner = Writer::new(Some(&mut sink));
        write(&mut inner);
        let failure = inner.failure;
        self.failure = self.failure.or(failure);
    }

    /// Writes `text` as a string.
    pub fn string(&mut self, text: &str) {
        self.put_byte(b'"');
        self.chars(text);
        self.put_byte(b'"');
    }

    /// Writes a whole number.
    #[inline(never)]
    pub fn integer(&mut self, number: u32) {
        if number >= 10 {
            self.integer(number / 10);
        }
        self.bytes(&[b'0' + (number % 10) as u8]);
        self.opened = false;
    }

    /// Apart from [`Self::integer`], since 64-bit division is a library call on a microcontroller.
    pub(super) fn wide_integer(&mut self, is_negative: bool, magnitude: u64) {
        if is_negative {
            self.bytes(b"-");
        }
        if magnitude >= 10 {
            self.wide_integer(false, magnitude / 10);
        }
        self.integer((magnitude % 10) as u32);
    }

    /// Starts a member whose key is already escaped.
    pub(super) fn key(&mut self, key: &str) {
        self.put(",\"");
        self.bytes(key.as_bytes());
        self.put("\":");
    }

    #[inline(never)]
    pub(super) fn member(&mut self, member: Member<'_>) {
        self.key(member.key);
        self.put(member.value);
    }

    /// Writes the members of `object`, but for the keys that the template has itself.
    pub fn spread(&mut self, object: &str, except: &[&str]) {
        for member in Members::new(object) {
            if !member.key.is_empty() && !except.contains(&member.key) {
                self.member(member);
            }
        }
    }

    /// Writes 1 the first time, then 2, and so on.
    pub fn serial(&mut self) {
        self.serial = self.serial.wrapping_add(1);
        self.integer(self.serial);
    }

    /// Writes a number to six decimal places, without the float formatter and its 20 KiB of flash.
    pub fn decimal(&mut self, number: f32) {
        let bits = number.to_bits();
        let exponent = bits >> 23 & 0xFF;
        if exponent >= 127 + 31 {
            return self.fail(ErrorCode::InvalidRequest, "a number is not finite, or is over 2^31");
        }
        // The magnitude in fixed point, with 32 bits on each side.
        let mantissa = u64::from(bits & 0x7F_FFFF | 0x80_0000) << 40;
        let fixed = mantissa.checked_shr(127 + 31 - exponent).unwrap_or(0);
        let millionths = (((fixed & 0xFFFF_FFFF) * 1_000_000 + (1 << 31)) >> 32) as u32;
        if number.is_sign_negative() && fixed != 0 {
            self.bytes(b"-");
        }
        self.integer((fixed >> 32) as u32 + millionths / 1_000_000);
        self.bytes(b".");
        let mut rest = millionths % 1_000_000;
        loop {
            self.integer(rest / 100_000);
            rest = rest % 100_000 * 10;
            if rest == 0 {
                return;
            }
        }
    }
}

impl fmt::Debug for Writer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer").field("failure", &self.failure).finish_non_exhaustive()
    }
}
