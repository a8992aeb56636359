//! Decides which tool call a fragment belongs to. Servers get index, id and name wrong in every way.

use super::{Address, Blocks, Query, Slot};
use crate::bytes::{HASH_START, hash};
use crate::decode::fault::Result;
use crate::decode::output::Sink;
use crate::{BlockType, Event, WireValue};

/// What one event says about a call.
#[derive(Clone, Copy, Default)]
pub(crate) struct Fragment<'a> {
    pub(crate) id: Option<WireValue<'a>>,
    pub(crate) name: Option<WireValue<'a>>,
    /// Whether its arguments, if it has any, open an object.
    pub(crate) opens_object: Option<bool>,
    /// It repeats the whole call so far, so it is never a new one where the key is known.
    pub(crate) snapshot: bool,
}

impl Fragment<'_> {
    fn starts_a_call_after(&self, id: u32, call: &Slot) -> bool {
        let Some(name) = self.name.filter(|_| !self.snapshot || call.key == Address::UNKEYED)
        else {
            // A new id alone proves nothing: some gateways change it on every fragment.
            return false;
        };
        let same_name = hash(HASH_START, name.raw) == call.name_hash;
        match (id, call.identity) {
            (0, 0) => call.len > 0 && self.opens_object.unwrap_or(!same_name),
            (0, _) => call.len > 0 && !same_name && self.opens_object == Some(true),
            (_, 0) => false,
            (new, old) => new != old && !(same_name && self.opens_object == Some(false)),
        }
    }
}

impl Blocks {
    /// Finds or starts the fragment's call, reports its id and name, and returns its position.
    pub(crate) fn resolve_call(
        &mut self,
        key: u32,
        fragment: Fragment<'_>,
        sink: &mut Sink<'_>,
    ) -> Result<usize> {
        let id = fragment.id.map_or(0, |id| hash(HASH_START, id.raw).max(1));
        let kind = BlockType::ToolCall;
        let query = Query { kind, key: (key != Address::UNKEYED).then_some(key), identity: None };
        let same_id = Query { identity: Some(id), ..query };
        let found = if id == 0 { None } else { self.open.latest(&same_id) };
        let found = found.or_else(|| self.open.latest(&query)).filter(|&at| {
            self.open.get(at).is_some_and(|call| !fragment.starts_a_call_after(id, call))
        });
        let at = match found {
            Some(at) => self.open.raise(at),
            None => self.start(kind, Address { key, part: 0 }, sink)?,
        };
        let Some(call) = self.open.get_mut(at) else { return Ok(at) };
        let index = call.index;
        if let (0, Some(wire_id)) = (call.identity, fragment.id) {
            call.identity = id;
            sink(Event::ToolCallId { index, id: self.output.whole(wire_id) });
            self.output.charge(wire_id.raw.len())?;
        } else if found.is_none() {
            let id = invented_id(self.id_seed.wrapping_add(index));
            sink(Event::ToolCallId { index, id: crate::bytes::utf8_prefix(&id) });
        }
        if let Some(name) = fragment.name {
            // A name may be repeated, repeated with more, or continued.
            let more = match name.raw.split_at_checked(call.name_len.into()) {
                Some((old, more)) if hash(HASH_START, old) == call.name_hash => more,
                _ => name.raw,
            };
            let so_far = if call.name_len == 0 { HASH_START } else { call.name_hash };
            call.name_hash = hash(so_far, more);
            call.name_len = call.name_len.saturating_add(more.len().min(0xFF) as u8);
            if !more.is_empty() {
                self.output.charge(more.len())?;
                let name = self.output.whole(WireValue { raw: more, ..name });
                sink(Event::ToolCallName { index, name });
            }
        }
        Ok(at)
    }
}

fn invented_id(mut number: u32) -> [u8; 13] {
    let mut id = *b"call_00000000";
    for digit in id.iter_mut().rev().take(8) {
        *digit = b"0123456789abcdef"[number as usize % 16];
        number /= 16;
    }
    id
}
