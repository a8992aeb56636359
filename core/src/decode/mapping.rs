//! Runs a dialect's rules over the values of one complete event.

use super::blocks::Address;
use super::calls::Fragment;
use super::dialect::{Action, NONE, Outcome, ReplayField, Rule};
use super::fault::{self, Result};
use super::output::Sink;
use super::reply::Progress;
use super::tape::Entry;
use super::trace::Trace;
use super::{Dialect, Event, Hook, ReplayValue, WireValue};
use crate::bytes::{HASH_START, hash};
use crate::json::{Kind, Members};
use crate::{BlockType, ErrorCode, Failure};

/// The bit of `Slot::replayed` that stands for `..replay`.
const REST: u8 = 15;
const MAX_MESSAGE_CHARS: usize = 2000;

pub(super) struct Mapping<'a, 'k> {
    pub(super) dialect: &'static Dialect,
    pub(super) name: &'a [u8],
    pub(super) piece: &'a [u8],
    pub(super) scratch: &'a [u8],
    pub(super) progress: &'a mut Progress,
    pub(super) sink: &'a mut Sink<'k>,
    pub(super) trace: Trace,
    pub(super) said: Said<'a>,
}

/// What the event has said so far.
#[derive(Default)]
pub(super) struct Said<'a> {
    pub(super) failed: bool,
    pub(super) message: Option<WireValue<'a>>,
    codes: [&'a [u8]; 4],
    ended: bool,
    /// One bit for each kind of block that it has added to.
    kinds: u8,
    /// A block's index, and how much of it this event's snapshots have repeated.
    repeated: (u32, usize),
}

impl<'a> Said<'a> {
    /// An event that its frame calls an error, whatever the dialect's rules will add.
    pub(super) fn error(payload: &'a [u8], is_json: bool) -> Self {
        let text = WireValue::plain(crate::bytes::utf8_prefix(payload).as_bytes());
        let field = |key| WireValue { kind: Kind::Object, ..text }.get(key).filter(|_| is_json);
        let message = Some(field("message").filter(|message| message.is_string()).unwrap_or(text));
        let codes = [&[], &[], &[], field("code").unwrap_or_default().raw];
        Self { failed: true, message, codes, ..Self::default() }
    }
}

/// The values of the event, or of one element of an array in it.
#[derive(Clone, Copy)]
struct Scope<'a> {
    entries: &'a [Entry],
    /// The position of the first of them on the tape.
    offset: usize,
    present: u64,
}

impl<'a> Mapping<'a, '_> {
    /// Maps the event, and ends the reply if it says so.
    pub(super) fn run(&mut self, entries: &'a [Entry]) -> Result {
        self.rules(self.dialect.rules, &self.scope(0, entries, 0), Address::default())?;
        let explained_failure = self.said.message.is_some()
            && matches!(self.progress.outcome, Some(Outcome::Failed(_)));
        if self.said.failed || explained_failure {
            self.fail();
        } else if self.said.ended {
            self.progress.complete(self.sink);
        }
        Ok(())
    }

    #[inline]
    fn scope(&self, head: u8, entries: &'a [Entry], offset: usize) -> Scope<'a> {
        let mut present = 1 << 63;
        for entry in entries {
            if entry.node == head {
                present |= 1;
            } else if let Some(node) = self.dialect.nodes.get(usize::from(entry.node)) {
                present |= u64::from(node.scope == head) << (node.bit % 64);
            }
        }
        Scope { entries, offset, present }
    }

    fn rules(&mut self, rules: &[Rule], scope: &Scope<'a>, address: Address) -> Result {
        let mut applied = false;
        for rule in rules {
            if !(rule.otherwise && applied) {
                applied = scope.present & rule.all == rule.all
                    && scope.present & rule.any != 0
                    && self.holds(rule, scope)?
                    && self.apply(rule, scope, address)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn holds(&mut self, rule: &Rule, scope: &Scope<'a>) -> Result<bool> {
        if !rule.event.is_empty() && !crate::bytes::same_bytes(rule.event.as_bytes(), self.name) {
            return Ok(false);
        }
        for &(node, texts) in rule.literals {
            let Some((at, entry)) =
                scope.entries.iter().enumerate().find(|(_, entry)| entry.node == node)
            else {
                return Ok(false);
            };
            self.trace.read(scope.offset + at);
            let mut same_length =
                texts.iter().filter(|text| text.len() == entry.text_len()).peekable();
            // A value of another length need not have fitted the scratch.
            if same_length.peek().is_none() {
                return Ok(false);
            }
            let value = self.peek(scope, at)?;
            if !same_length.any(|text| value.is(text)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline]
    fn peek(&self, scope: &Scope<'a>, at: usize) -> Result<WireValue<'a>> {
        let entry = scope.entries.get(at).ok_or(fault::LARGE_VALUE)?;
        let raw = entry.bytes(self.piece, self.scratch).ok_or(fault::LARGE_VALUE)?;
        Ok(WireValue { raw, kind: entry.kind, escaped: entry.shrinkage != 0 })
    }

    #[inline]
    fn read(&mut self, scope: &Scope<'a>, at: usize) -> Result<WireValue<'a>> {
        self.trace.read(scope.offset + at);
        self.peek(scope, at)
    }

    fn apply(&mut self, rule: &Rule, scope: &Scope<'a>, mut address: Address) -> Result<bool> {
        for &(node, ref action) in rule.steps {
            let at = match (node, action) {
                (NONE, _) => usize::MAX,
                (
                    _,
                    Action::Each { .. } | Action::With(_) | Action::Citation | Action::Rest(..),
                )
                | (_, Action::Keep(_) | Action::Replay(_)) => match scope.find(node) {
                    Some(at) => at,
                    None => continue,
                },
                _ => match scope.find_scalar(node) {
                    Some(at) => at,
                    None => continue,
                },
            };
            match *action {
                Action::Fallback(kind) if self.said.kinds >> kind as u8 & 1 == 1 => {
                    return Ok(false);
                }
                Action::Fallback(_) => {}
                Action::Block if address.key != Address::UNKEYED => {}
                Action::Block => {
                    address.key = hash(HASH_START, self.read(scope, at)?.raw).max(2);
                }
                Action::Part => address.part = hash(!address.part, self.read(scope, at)?.raw),
                Action::Tag(tag) => address.part = hash(!address.part, &[tag]),
                Action::Shape(rules) => self.rules(rules, scope, address)?,
                Action::Each { own_block, rules } => {
                    self.each(rules, scope, at, address, own_block)?;
                }
                _ => self.act(action, scope, at, address)?,
            }
        }
        Ok(true)
    }

    fn each(
        &mut self,
        rules: &[Rule],
        outer: &Scope<'a>,
        mut at: usize,
        address: Address,
        own_block: bool,
    ) -> Result {
        let head = outer.entries.get(at).map_or(NONE, |entry| entry.node);
        let last = self.dialect.nodes.get(usize::from(head)).map_or(0, |node| node.last);
        let address = if own_block { Address { key: Address::ELEMENT, part: 0 } } else { address };
        while let Some(entries @ [first, rest @ ..]) = outer.entries.get(at..)
            && first.node == head
        {
            let len = 1 + rest.iter().take_while(|e| head < e.node && e.node <= last).count();
            let scope = self.scope(head, entries.get(..len).unwrap_or_default(), outer.offset + at);
            self.rules(rules, &scope, address)?;
            if own_block {
                self.act(&Action::Close(None), &scope, 0, address)?;
            }
            at += len;
        }
        Ok(())
    }

    /// The steps that do not recurse. They have a frame of their own, which keeps the stack small.
    #[inline(never)]
    fn act(&mut self, action: &Action, scope: &Scope<'a>, at: usize, address: Address) -> Result {
        let blocks = &mut self.progress.blocks;
        match *action {
            // A snapshot has the tags that the deltas lost, so the two cannot be compared.
            Action::Snapshot(BlockType::Text) if blocks.splitter.covers(address.key) => {}
            Action::Append(BlockType::Text) | Action::Snapshot(BlockType::Text)
                if blocks.splitter.is_active() =>
            {
                self.trace.disturb();
                self.said.kinds |= 1 << BlockType::Text as u8;
                let value = self.peek(scope, at)?;
                self.progress.blocks.split(address.key, value, self.sink)?;
            }
            Action::Append(kind) | Action::Snapshot(kind) => {
                let slot = self.find_or_start(kind, address)?;
                self.said.kinds |= 1 << kind as u8;
                self.append(slot, scope, at, matches!(action, Action::Snapshot(_)))?;
            }
            Action::Call { id, name, arguments, snapshot } => {
                self.call(
                    [id, name, arguments].map(|node| scope.find(node)),
                    snapshot,
                    scope,
                    address,
                )?;
            }
            Action::Close(kind) => {
                self.trace.disturb();
                blocks.close(kind, address.key, self.sink)?;
            }
            Action::Opaque => _ = self.find_or_start(BlockType::Opaque, address)?,
            Action::Citation | Action::Keep(_) if !blocks.extras => {}
            Action::Citation => {
                let value = self.read(scope, at)?;
                if matches!(value.kind, Kind::Object | Kind::Array) {
                    let json = value.raw();
                    let slot = self.find_or_start(BlockType::Text, address)?;
                    self.give_extra(slot, json.len(), |index| Event::Citation { index, json })?;
                }
            }
            Action::Keep(ReplayField(kind, _, name)) => {
                let slot = self.find_or_start(kind, address)?;
                self.replay(slot, name, self.peek(scope, at)?)?;
            }
            Action::Replay(ReplayField(kind, bit, name)) => {
                if let Some(slot) = self.first_to_give(kind, bit, address) {
                    self.replay(slot, name, self.peek(scope, at)?)?;
                }
            }
            Action::Mark(ReplayField(kind, bit, name)) => {
                if let Some(slot) = self.first_to_give(kind, bit, address) {
                    self.give_replay(slot, name, ReplayValue::Json("true"))?;
                }
            }
            Action::Rest(kind, taken) => {
                if let Some(slot) = self.first_to_give(kind, REST, address) {
                    let object = Some(self.peek(scope, at)?).filter(|v| v.kind == Kind::Object);
                    for member in Members::new(object.unwrap_or_default().raw()) {
                        if !taken.iter().any(|key| member.is(key)) {
                            self.give_replay(slot, member.key, ReplayValue::Json(member.value))?;
                        }
                    }
                }
            }
            Action::With(function) => {
                self.trace.disturb();
                let value =
                    if at == usize::MAX { WireValue::default() } else { self.peek(scope, at)? };
                let Progress { blocks, hook_state: state, .. } = self.progress;
                let mut hook = Hook { blocks, state, address, sink: self.sink, result: Ok(()) };
                function(value, &mut hook);
                hook.result?;
            }
            _ => self.note(action, scope, at)?,
        }
        Ok(())
    }

    /// The steps that concern the reply, and no block.
    fn note(&mut self, action: &Action, scope: &Scope<'a>, at: usize) -> Result {
        match *action {
            Action::Count(count) => {
                let value = self.peek(scope, at)?;
                let number =
                    value.count().inspect(|&number| self.progress.counts.set(count, number));
                match number.filter(|_| value.kind == Kind::Number) {
                    Some(_) => self.trace.count(count, scope.offset + at),
                    None => self.trace.disturb(),
                }
            }
            Action::Model if !self.progress.has_model => {
                let model = self.peek(scope, at)?;
                self.progress.has_model = true;
                (self.sink)(Event::Model(self.progress.blocks.output.whole(model)));
            }
            Action::ResponseId if !self.progress.has_id => {
                let id = self.peek(scope, at)?;
                (self.progress.has_id, self.progress.blocks.id_seed) = (true, hash(0, id.raw));
                (self.sink)(Event::ResponseId(self.progress.blocks.output.whole(id)));
            }
            Action::FinishReason => {
                let word = self.read(scope, at)?.raw;
                self.progress.outcome = Some(self.dialect.outcome(word).unwrap_or(Outcome::Other));
                self.progress.reason.clear();
                self.progress.reason.push(word);
            }
            // An error matters more than its wording, so one that did not fit is no second error.
            Action::ErrorMessage => {
                self.said.message = self.read(scope, at).ok().or(self.said.message)
            }
            Action::ErrorCode => {
                let code = self.read(scope, at).map_or(&[][..], |code| code.raw);
                if let Some(free) = self.said.codes.iter_mut().find(|code| code.is_empty()) {
                    *free = code;
                }
            }
            Action::Fail => self.said.failed = true,
            Action::End => self.said.ended = true,
            _ => {}
        }
        Ok(())
    }

    fn find_or_start(&mut self, kind: BlockType, address: Address) -> Result<usize> {
        let blocks = &mut self.progress.blocks;
        blocks.find(kind, address).map(Ok).unwrap_or_else(|| {
            self.trace.disturb();
            blocks.start(kind, address, self.sink)
        })
    }

    fn append(&mut self, slot: usize, scope: &Scope<'a>, at: usize, snapshot: bool) -> Result {
        let (Some(block), Some(entry)) =
            (self.progress.blocks.open.get(slot), scope.entries.get(at))
        else {
            return Ok(());
        };
        if !snapshot {
            self.trace.append(slot, scope.offset + at, entry.kind);
            return self
                .progress
                .blocks
                .append(slot, self.peek(scope, at)?, 0, self.sink)
                .map(drop);
        }
        self.trace.disturb();
        let (index, repeated) = self.said.repeated;
        let (index, repeated) = (block.index, if index == block.index { repeated } else { 0 });
        let streamed = (block.len as usize).saturating_sub(repeated);
        // A snapshot that adds nothing needs no bytes, so it may be larger than the scratch.
        let mut len = entry.text_len();
        if len > streamed {
            len = self.progress.blocks.append(slot, self.peek(scope, at)?, streamed, self.sink)?;
        }
        self.said.repeated = (index, repeated + len);
        Ok(())
    }

    fn call(
        &mut self,
        [id, name, arguments]: [Option<usize>; 3],
        snapshot: bool,
        scope: &Scope<'a>,
        address: Address,
    ) -> Result {
        if id.or(name).or(arguments).is_none() {
            return Ok(());
        }
        // A provider's own tool gets its input as a client's tool does.
        let opaque = self.progress.blocks.find(BlockType::Opaque, address);
        let slot = match opaque.filter(|_| id.or(name).is_none() && address.key != Address::UNKEYED)
        {
            Some(slot) if self.progress.blocks.is_muted(slot) => return Ok(()),
            Some(slot) => slot,
            None => {
                let mut fragment = Fragment { snapshot, ..Fragment::default() };
                fragment.id = id.map(|at| self.read(scope, at)).transpose()?;
                fragment.name = name.map(|at| self.read(scope, at)).transpose()?;
                if name.is_some() || arguments.is_none() {
                    self.trace.disturb();
                    let arguments = arguments.and_then(|at| self.peek(scope, at).ok());
                    fragment.opens_object =
                        arguments.map(|text| text.raw.trim_ascii_start().first() == Some(&b'{'));
                }
                let blocks = &mut self.progress.blocks;
                let started = blocks.started;
                let slot = blocks.resolve_call(address.key, fragment, self.sink)?;
                if blocks.started != started {
                    self.trace.disturb();
                    self.progress.hook_state = Default::default();
                }
                slot
            }
        };
        arguments.map_or(Ok(()), |at| self.append(slot, scope, at, snapshot))
    }

    /// The open block at `address`, if it has not been given the replay field `bit` before.
    fn first_to_give(&mut self, kind: BlockType, bit: u8, address: Address) -> Option<usize> {
        let blocks = &mut self.progress.blocks;
        let at = blocks.find(kind, address).filter(|_| blocks.extras)?;
        let (replayed, bit) = (&mut blocks.open.get_mut(at)?.replayed, 1 << (bit % 16));
        (core::mem::replace(replayed, *replayed | bit) & bit == 0).then_some(at)
    }

    fn replay(&mut self, slot: usize, field: &str, value: WireValue<'_>) -> Result {
        let piece = if value.is_string() { ReplayValue::StringPiece } else { ReplayValue::Json };
        self.give_replay(slot, field, piece(value.raw()))
    }

    fn give_replay(&mut self, slot: usize, field: &str, value: ReplayValue<'_>) -> Result {
        let (ReplayValue::Json(text)
        | ReplayValue::StringPiece(text)
        | ReplayValue::JsonPiece(text)) = value;
        self.give_extra(slot, field.len() + text.len(), |index| Event::Replay {
            index,
            field,
            value,
        })
    }

    fn give_extra<'e>(
        &mut self,
        slot: usize,
        len: usize,
        event: impl FnOnce(u32) -> Event<'e>,
    ) -> Result {
        self.trace.disturb();
        let blocks = &mut self.progress.blocks;
        if let Some(index) = blocks.open.get(slot).filter(|_| blocks.extras).map(|slot| slot.index)
        {
            blocks.output.charge(len)?;
            (self.sink)(event(index));
        }
        Ok(())
    }

    /// Ends the reply with the provider's own error.
    #[cold]
    fn fail(&mut self) {
        let Said { codes, message, failed, .. } = self.said;
        let status = codes.iter().filter_map(|code| WireValue::plain(code).count());
        let status = status.filter(|status| (400..600).contains(status)).map(|s| s as u16).next();
        let declared = codes.iter().find_map(|code| self.dialect.outcome(code));
        let [first, second, third, fourth] = codes.map(crate::bytes::utf8_prefix);
        let name = crate::bytes::utf8_prefix(self.name);
        let mut output = self.progress.blocks.output.fork();
        let message = message.map(|message| output.whole(message));
        let message =
            [message.unwrap_or_default(), first].into_iter().find(|text| !text.is_empty());
        let message = message.unwrap_or("the provider reported an error");
        let end = message.char_indices().nth(MAX_MESSAGE_CHARS).map_or(message.len(), |(at, _)| at);
        let code = match declared.or(self.progress.outcome.filter(|_| !failed)) {
            // A general failure may be told apart by its wording.
            Some(Outcome::Failed(code)) if code != ErrorCode::Server => code,
            _ => ErrorCode::classify(status, &[message, first, second, third, fourth, name]),
        };
        let failure =
            Failure { status, ..Failure::new(code, message.get(..end).unwrap_or(message)) };
        self.progress.finish(failure.into(), self.sink);
    }
}

impl Scope<'_> {
    #[inline]
    fn find(&self, node: u8) -> Option<usize> {
        self.entries.iter().position(|entry| entry.node == node)
    }

    #[inline]
    fn find_scalar(&self, node: u8) -> Option<usize> {
        let scalar = |entry: &Entry| matches!(entry.kind, Kind::String | Kind::Number);
        self.entries.iter().position(|entry| entry.node == node && scalar(entry))
    }
}
