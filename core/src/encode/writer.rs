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
    serial: u32,
    failure: Option<Refusal>,
}

/// A [`Failure`] that is small enough to be passed around without `memcpy`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Refusal(ErrorCode, &'static str);

impl From<Refusal> for Failure<'_> {
    fn from(Refusal(code, message): Refusal) -> Self {
        Self::new(code, message)
    }
}

impl<'w> Writer<'w> {
    #[inline]
    pub(crate) fn new(sink: Option<Sink<'w>>) -> Self {
        Self {
            #[cfg(feature = "alloc")]
            body: Vec::new(),
            sink,
            opened: false,
            serial: 0,
            failure: None,
        }
    }

    #[cfg(feature = "alloc")]
    #[inline]
    pub(crate) fn into_vec(self) -> Result<Vec<u8>, Failure<'static>> {
        self.result()?;
        Ok(self.body)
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
    pub(crate) fn result(&self) -> Result<(), Refusal> {
        self.failure.map_or(Ok(()), Err)
    }

    #[cold]
    #[inline(never)]
    fn fail(&mut self, code: ErrorCode, message: &'static str) {
        self.failure.get_or_insert(Refusal(code, message));
    }

    /// Fails with `INVALID_REQUEST`.
    pub(super) fn reject(&mut self, message: &'static str) {
        self.fail(ErrorCode::InvalidRequest, message);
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
        let opens = matches!(json.as_bytes(), [.., b'{' | b'[']);
        match (core::mem::replace(&mut self.opened, opens), json.as_bytes()) {
            (true, [b',', rest @ ..]) => self.bytes(rest),
            (_, all) => self.bytes(all),
        }
    }

    /// Like [`Self::put`] for one byte other than a comma, in half the flash.
    #[cfg_attr(not(target_os = "none"), inline)]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn put_byte(&mut self, byte: u8) {
        self.opened = matches!(byte, b'{' | b'[');
        self.bytes(&[byte]);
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
            let letter = escape::letter(*special);
            self.bytes(&[b'\\', letter]);
            if letter == b'u' {
                self.bytes(&escape::digits(*special));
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

    /// Starts a member whose key is already escaped.
    pub(super) fn key(&mut self, key: &str) {
        self.put(",\"");
        self.bytes(key.as_bytes());
        self.put("\":");
    }

    #[inline(never)]
    pub(super) fn member(&mut self, member: &Member<'_>) {
        self.key(member.key);
        self.put(member.value);
    }

    /// Writes the members of `object`, but for the keys that the template has itself.
    pub fn spread(&mut self, object: &str, except: &[&str]) {
        for member in &mut Members::new(object) {
            if !member.key.is_empty() && !except.contains(&member.key) {
                self.member(&member);
            }
        }
    }

    /// Writes 1 the first time, then 2, and so on.
    pub fn serial(&mut self) {
        self.serial = self.serial.wrapping_add(1);
        self.integer(self.serial);
    }
}

impl fmt::Debug for Writer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer").field("failure", &self.failure).finish_non_exhaustive()
    }
}
