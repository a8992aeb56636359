//! The wanted values of one event, as spans of the read or, once that is gone, of the scratch.

use core::ops::Range;

use crate::json::Kind;
use crate::storage::{Buffer, Stack};

/// One value. Null, false and empty values get none: they count as absent.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entry {
    pub(super) node: u8,
    pub(super) kind: Kind,
    /// How many bytes unescaping removes, up to `u16::MAX`.
    pub(super) shrinkage: u16,
    /// An offset in the current piece, the complement of one in the scratch, or `NOWHERE`.
    start: i32,
    /// While the value is open, the complement of its offset in the event.
    len: i32,
}

/// The start of a value whose bytes were not wanted, or did not fit.
const NOWHERE: i32 = i32::MAX;

impl Entry {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.len as usize
    }

    /// Its length once unescaped. For a value of very many escapes this is too high.
    #[inline]
    pub(super) fn text_len(&self) -> usize {
        self.len() - usize::from(self.shrinkage)
    }

    /// Where a closed value lies, in the piece or in the scratch.
    #[inline]
    pub(super) fn span(&self) -> Range<usize> {
        let start = self.start.max(!self.start) as usize;
        start..start.wrapping_add(self.len())
    }

    /// A string comes without its quotes, and still escaped.
    #[inline]
    pub(super) fn bytes<'a>(&self, piece: &'a [u8], scratch: &'a [u8]) -> Option<&'a [u8]> {
        // The offset of a stored value is beyond any piece.
        let in_piece = self.start as u32 as usize;
        piece
            .get(in_piece..in_piece.wrapping_add(self.len as u32 as usize))
            .or_else(|| self.stored(scratch))
    }

    #[cold]
    fn stored<'a>(&self, scratch: &'a [u8]) -> Option<&'a [u8]> {
        scratch.get(self.span()).filter(|_| self.is_stored())
    }

    fn is_open(&self) -> bool {
        self.len < 0
    }

    fn is_stored(&self) -> bool {
        self.start < 0
    }

    /// Like `span`, but an open value reaches to `limit`.
    fn span_to(&self, limit: usize) -> Range<usize> {
        let span = self.span();
        if self.is_open() { span.start..limit } else { span }
    }
}

#[inline(always)]
fn is_absent(kind: Kind, len: i32) -> bool {
    len == 0 || (kind == Kind::Boolean && len == "false".len() as i32)
}

#[derive(Debug)]
pub(super) struct Tape {
    pub(super) entries: Stack<Entry, 28>,
    /// The offset of the current piece in the event.
    base: i32,
    /// How many entries began in earlier pieces.
    settled: usize,
    /// The outermost value in the scratch that was open when the last piece ended.
    carried: Option<usize>,
    pub(super) overflowed: bool,
}

impl Tape {
    #[inline]
    pub(super) fn new(grows: bool) -> Self {
        Self { entries: Stack::new(grows), base: 0, settled: 0, carried: None, overflowed: false }
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.entries.clear();
        (self.base, self.settled, self.carried, self.overflowed) = (0, 0, None, false);
    }

    #[cfg(feature = "alloc")]
    pub(super) fn is_of_one_piece(&self) -> bool {
        self.base == 0
    }

    #[inline(always)]
    fn push(&mut self, node: u8, kind: Kind, start: Option<usize>, len: i32) {
        let start = start.map_or(NOWHERE, |start| start as i32);
        if self.entries.push(Entry { node, kind, shrinkage: 0, start, len }).is_err() {
            self.overflowed = true;
        }
    }

    /// Notes a scalar that has no escapes and lies within the piece.
    #[inline(always)]
    pub(super) fn add_scalar(
        &mut self,
        node: u8,
        kind: Kind,
        span: Range<usize>,
        keep_bytes: bool,
    ) {
        let len = (span.end - span.start) as i32;
        if !is_absent(kind, len) {
            self.push(node, kind, keep_bytes.then_some(span.start), len);
        }
    }

    /// Returns whether there was room.
    #[inline(always)]
    pub(super) fn open(&mut self, node: u8, kind: Kind, at: usize, keep_bytes: bool) -> bool {
        self.push(node, kind, keep_bytes.then_some(at), !(self.base + at as i32));
        !self.overflowed
    }

    pub(super) fn close_scalar(&mut self, end: usize, shrinkage: u16) {
        let Some(entry) = self.entries.last_mut() else { return };
        (entry.len, entry.shrinkage) = (self.base + end as i32 - !entry.len, shrinkage);
        if is_absent(entry.kind, entry.len) {
            self.pop();
        }
    }

    /// Drops the container unless it `counts` or holds a value.
    #[inline]
    pub(super) fn close_container(&mut self, node: u8, end: usize, counts: bool) {
        let mut entries = self.entries.iter_mut().rev().enumerate();
        if let Some((inside, entry)) = entries.find(|(_, entry)| entry.node == node)
            && !self.overflowed
        {
            entry.len = self.base + end as i32 - !entry.len;
            if inside == 0 && !counts {
                self.pop();
            }
        }
    }

    #[inline]
    fn pop(&mut self) {
        self.entries.pop();
        if self.settled > self.entries.len() {
            self.settled -= 1;
            self.carried = self.carried.filter(|&carried| carried < self.settled);
        }
    }

    /// Completes, from the event's last piece, the value that earlier pieces began.
    #[inline]
    pub(super) fn finish(&mut self, piece: &[u8], scratch: &mut Buffer<'_>) {
        if self.carried.is_some() {
            self.carry_on(piece, scratch);
        }
    }

    /// Copies what is wanted of `piece` to the scratch, since the event goes on in another.
    pub(super) fn settle(&mut self, piece: &[u8], scratch: &mut Buffer<'_>) {
        // The scratch ends with the bytes that end here in the piece.
        let mut copied = self.carry_on(piece, scratch);
        while let Some(&entry) = self.entries.get(self.settled) {
            let span = entry.span_to(piece.len());
            let mut start = NOWHERE;
            if let (true, Some(bytes)) = (entry.start != NOWHERE, piece.get(span.clone())) {
                let nested = span.end <= copied && !bytes.is_empty();
                if !nested && self.make_room(bytes.len(), bytes.len(), scratch) {
                    copied = scratch.push(bytes).map_or(copied, |()| span.end);
                }
                if span.end <= copied {
                    start = !((scratch.len() - (copied - span.start)) as i32);
                    if entry.is_open() && self.carried.is_none() {
                        self.carried = Some(self.settled);
                    }
                }
            }
            if let Some(entry) = self.entries.get_mut(self.settled) {
                entry.start = start;
            }
            self.settled += 1;
        }
        self.base += piece.len() as i32;
    }

    /// Returns how much of `piece` it added to the carried value.
    fn carry_on(&mut self, piece: &[u8], scratch: &mut Buffer<'_>) -> usize {
        let Some(&entry) = self.carried.and_then(|carried| self.entries.get(carried)) else {
            return 0;
        };
        let span = entry.span_to(scratch.len() + piece.len());
        let more = piece.get(..span.end.saturating_sub(scratch.len())).unwrap_or_default();
        let kept = self.make_room(more.len(), span.len(), scratch) && scratch.push(more).is_ok();
        if let (false, Some(entry)) = (kept, self.carried.and_then(|at| self.entries.get(at))) {
            self.evict(entry.span().start..scratch.len(), scratch);
        }
        if !kept || !entry.is_open() {
            self.carried = None;
        }
        if kept { more.len() } else { 0 }
    }

    /// Finds room for `needed` bytes of a value of `size`, by giving up larger values. A value is
    /// often wanted only by a rule that will not match, and the long ones are the likeliest.
    fn make_room(&mut self, needed: usize, size: usize, scratch: &mut Buffer<'_>) -> bool {
        while scratch.room() < needed {
            let stored = self.entries.iter().filter(|entry| entry.is_stored() && !entry.is_open());
            match stored.map(Entry::span).max_by_key(ExactSizeIterator::len) {
                Some(span) if span.len() > size && span.end <= scratch.len() => {
                    self.evict(span, scratch);
                }
                _ => return false,
            }
        }
        true
    }

    fn evict(&mut self, span: Range<usize>, scratch: &mut Buffer<'_>) {
        let to_the_end = span.end == scratch.len();
        for entry in self.entries.iter_mut().filter(|entry| entry.is_stored()) {
            let start = entry.span().start;
            if start >= span.end && !to_the_end {
                entry.start += span.len() as i32;
            } else if start >= span.start {
                entry.start = NOWHERE;
            }
        }
        scratch.remove(span);
    }
}
