//! The steps that add text, reasoning and calls.

use super::Mapping;
use crate::decode::blocks::{Address, Fragment};
use crate::decode::dialect::NONE;
use crate::decode::fault::Result;
use crate::{BlockType, Hook, WireValue};

impl Mapping<'_, '_> {
    /// Whether the value is there, and the event has given text of its kind already.
    #[inline]
    pub fn repeats(&self, kind: BlockType, node: u8) -> bool {
        self.said.has_given(kind) && self.find(node).is_some()
    }

    /// Adds to a block of text or reasoning: the value, or of a `snapshot`, what is new.
    #[inline(never)]
    pub fn text(&mut self, node: u8, kind: BlockType, snapshot: bool, address: Address) -> Result {
        let Some(at) = self.find_scalar(node) else { return Ok(()) };
        self.said.give(kind);
        let splitter = &self.progress.blocks.splitter;
        if kind == BlockType::Text && snapshot && splitter.covers(address.key) {
            // A snapshot has the tags that the deltas lost, so the two cannot be compared.
            return Ok(());
        } else if let (BlockType::Text, Some(split)) = (kind, splitter.split()) {
            self.trace.disturb();
            let value = self.peek(at)?;
            return split(&mut self.progress.blocks, address.key, value, self.sink);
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

    /// Starts or continues a call, given the nodes of its id, its name and its arguments.
    #[inline(never)]
    pub fn call(&mut self, nodes: [u8; 3], snapshot: bool, address: Address) -> Result {
        let find = |node| if node == NONE { None } else { self.find(node) };
        let (id, name, arguments) = (find(nodes[0]), find(nodes[1]), find(nodes[2]));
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

    /// Ends the blocks at `address`: those of `kind`, or all.
    pub fn close(&mut self, kind: Option<BlockType>, address: Address) -> Result {
        self.trace.disturb();
        self.progress.blocks.close(kind, address.key, self.sink)
    }

    /// Gives the value to a spec's function. At `NONE`, the function gets an empty one.
    #[inline(never)]
    pub fn with(
        &mut self,
        node: u8,
        function: fn(WireValue<'_>, &mut Hook<'_, '_>),
        address: Address,
    ) -> Result {
        let value = match self.find(node) {
            Some(at) => self.peek(at)?,
            None if node == NONE => WireValue::default(),
            None => return Ok(()),
        };
        self.trace.disturb();
        let (blocks, state) = (&mut self.progress.blocks, &mut self.progress.hook_state);
        let mut hook = Hook { blocks, state, address, sink: self.sink, last: None, result: Ok(()) };
        function(value, &mut hook);
        hook.result
    }
}
