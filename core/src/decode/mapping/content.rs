//! The steps that add text, reasoning and calls.

use super::{Mapping, Scope};
use crate::decode::blocks::Address;
use crate::decode::calls::Fragment;
use crate::decode::fault::Result;
use crate::{BlockType, Hook, WireValue};

impl Mapping<'_, '_> {
    #[inline(never)]
    pub(super) fn text(
        &mut self,
        kind: BlockType,
        at: usize,
        address: Address,
        snapshot: bool,
    ) -> Result {
        if !self.is_scalar(at) {
            return Ok(());
        }
        self.said.give(kind);
        let splitter = &self.progress.blocks.splitter;
        if kind == BlockType::Text && snapshot && splitter.covers(address.key) {
            // A snapshot has the tags that the deltas lost, so the two cannot be compared.
            return Ok(());
        } else if kind == BlockType::Text && splitter.is_active() {
            self.trace.disturb();
            let value = self.peek(at)?;
            return self.progress.blocks.split(address.key, value, self.sink);
        }
        let slot = self.progress.blocks.find_or_start(kind, address, self.sink)?;
        self.append(slot, at, snapshot)
    }

    #[inline]
    fn append(&mut self, slot: usize, at: usize, snapshot: bool) -> Result {
        if snapshot {
            return self.append_what_is_new(slot, at);
        }
        let value = self.peek(at)?;
        self.trace.append(slot, at, value.kind);
        self.progress.blocks.append(slot, value, 0, self.sink).map(drop)
    }

    fn append_what_is_new(&mut self, slot: usize, at: usize) -> Result {
        self.trace.disturb();
        let (Some(block), Some(entry)) =
            (self.progress.blocks.open.get(slot), self.entries.get(at))
        else {
            return Ok(());
        };
        let (index, repeated) = self.said.repeated;
        let (index, repeated) = (block.index, if index == block.index { repeated } else { 0 });
        let streamed = (block.len as usize).saturating_sub(repeated);
        // A snapshot that adds nothing needs no bytes, so it may be larger than the scratch.
        let mut len = entry.text_len();
        if len > streamed {
            len = self.progress.blocks.append(slot, self.peek(at)?, streamed, self.sink)?;
        }
        self.said.repeated = (index, repeated + len);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn call(
        &mut self,
        [id, name, arguments]: [u8; 3],
        snapshot: bool,
        scope: &Scope,
        address: Address,
    ) -> Result {
        let (id, name, arguments) =
            (self.find(scope, id), self.find(scope, name), self.find(scope, arguments));
        if id.or(name).or(arguments).is_none() {
            return Ok(());
        }
        // A provider's own tool gets its input as a client's tool does.
        let nameless = id.or(name).is_none() && address.key != Address::UNKEYED;
        let slot = match self.progress.blocks.find(BlockType::Opaque, address).filter(|_| nameless)
        {
            Some(slot) if self.progress.blocks.is_muted(slot) => return Ok(()),
            Some(slot) => slot,
            None => {
                let mut fragment = Fragment { snapshot, ..Fragment::default() };
                fragment.id = id.map(|at| self.read(at)).transpose()?;
                fragment.name = name.map(|at| self.read(at)).transpose()?;
                if name.is_some() || arguments.is_none() {
                    self.trace.disturb();
                    let arguments = arguments.and_then(|at| self.peek(at).ok());
                    fragment.opens_object =
                        arguments.map(|text| text.raw.trim_ascii_start().first() == Some(&b'{'));
                }
                let blocks = &mut self.progress.blocks;
                let started = blocks.started;
                let slot = blocks.resolve_call(address.key, fragment, self.sink)?;
                if blocks.started != started {
                    self.progress.hook_state = Default::default();
                }
                slot
            }
        };
        arguments.map_or(Ok(()), |at| self.append(slot, at, snapshot))
    }

    pub(super) fn close(&mut self, kind: Option<BlockType>, address: Address) -> Result {
        self.trace.disturb();
        self.progress.blocks.close(kind, address.key, self.sink)
    }

    #[inline(never)]
    pub(super) fn with(
        &mut self,
        function: fn(WireValue<'_>, &mut Hook<'_, '_>),
        at: usize,
        address: Address,
    ) -> Result {
        self.trace.disturb();
        let value = if at == usize::MAX { WireValue::default() } else { self.peek(at)? };
        let (blocks, state) = (&mut self.progress.blocks, &mut self.progress.hook_state);
        let mut hook = Hook { blocks, state, address, sink: self.sink, last: None, result: Ok(()) };
        function(value, &mut hook);
        hook.result
    }
}
