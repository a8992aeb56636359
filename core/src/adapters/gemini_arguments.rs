//! Gemini can stream a call's arguments as values at JSON paths. This writes them as JSON text.
//!
//! Values come in document order, so all that is remembered is the path of the last one.

use super::Gemini;
use crate::{BlockType, Hook, WireValue};

/// The hook's first word: the path's length, whether a string is open, and which steps are indexes.
#[derive(Clone, Copy)]
struct Position {
    depth: usize,
    in_string: bool,
    indexes: u32,
}

/// One step of a path, as it is spelled.
enum Step<'a> {
    Key(&'a str),
    Index(&'a str),
}

impl Gemini {
    #[doc(hidden)]
    pub fn partial_argument(argument: WireValue<'_>, hook: &mut Hook<'_, '_>) {
        if write_argument(argument, hook).is_none() {
            hook.malformed();
        }
    }

    #[doc(hidden)]
    pub fn end_arguments(_: WireValue<'_>, hook: &mut Hook<'_, '_>) {
        let mut position = Position::load(hook);
        position.leave(0, hook);
        position.store(hook);
    }
}

fn write_argument(argument: WireValue<'_>, hook: &mut Hook<'_, '_>) -> Option<()> {
    let (mut path, mut value) = (None, None);
    for (key, field) in argument.fields() {
        match key {
            "jsonPath" => path = field.raw().strip_prefix("$"),
            "stringValue" | "numberValue" | "boolValue" => value = Some(field),
            _ => {}
        }
    }
    let mut position = Position::load(hook);
    let (mut rest, mut level, mut diverged) = (path?, 0, false);
    while !rest.is_empty() {
        let step = Step::take(&mut rest)?;
        let known = hook.state().get_mut(level + 1)?;
        let same = core::mem::replace(known, step.hash()) == *known;
        if diverged || level >= position.depth || !same {
            position.enter(level, &step, hook);
            diverged = true;
        }
        level += 1;
    }
    let string = value.filter(|value| value.is_string());
    match (string, diverged) {
        (Some(_), true) => write(hook, "\""),
        (_, false) if !(string.is_some() && position.in_string && level == position.depth) => {
            return None;
        }
        _ => {}
    }
    write(hook, value.map_or("null", WireValue::raw));
    position.in_string = string.is_some();
    position.store(hook);
    Some(())
}

impl Position {
    fn load(hook: &mut Hook<'_, '_>) -> Self {
        let word = hook.state()[0];
        Self { depth: word as usize & 0x7F, in_string: word & 0x80 != 0, indexes: word >> 8 }
    }

    fn store(self, hook: &mut Hook<'_, '_>) {
        hook.state()[0] = self.depth as u32 | u32::from(self.in_string) << 7 | self.indexes << 8;
    }

    /// Closes the last value, and its containers down to `depth`.
    fn leave(&mut self, depth: usize, hook: &mut Hook<'_, '_>) {
        if core::mem::take(&mut self.in_string) {
            write(hook, "\"");
        }
        while self.depth > depth {
            self.depth -= 1;
            write(hook, if self.indexes >> self.depth & 1 == 1 { "]" } else { "}" });
        }
    }

    /// Starts a member of the container at `level`, and the container too if it is new.
    fn enter(&mut self, level: usize, step: &Step<'_>, hook: &mut Hook<'_, '_>) {
        let is_index = matches!(step, Step::Index(_));
        self.leave(level + 1, hook);
        if self.depth > level {
            write(hook, ",");
        } else {
            write(hook, if is_index { "[" } else { "{" });
            self.indexes = self.indexes & !(1 << level) | u32::from(is_index) << level;
            self.depth = level + 1;
        }
        if let Step::Key(key) = step {
            ["\"", key, "\":"].into_iter().for_each(|text| write(hook, text));
        }
    }
}

impl<'a> Step<'a> {
    /// Takes `.key`, `['key']` or `[0]` from a path that still has the escapes of its JSON string.
    fn take(path: &mut &'a str) -> Option<Self> {
        if let Some(keys) = path.strip_prefix(".") {
            let end = keys.bytes().position(|byte| matches!(byte, b'.' | b'['));
            let (key, rest) = keys.split_at_checked(end.unwrap_or(keys.len()))?;
            *path = rest;
            return Some(Self::Key(key));
        }
        let mut between = |start: &str, end: &str| {
            let inside = path.strip_prefix(start)?;
            let mut places = inside.as_bytes().windows(end.len());
            let (name, rest) =
                inside.split_at_checked(places.position(|w| w == end.as_bytes())?)?;
            *path = rest.get(end.len()..)?;
            Some(name)
        };
        let key = between("['", "']").or_else(|| between("[\\\"", "\\\"]"));
        key.map(Self::Key).or_else(|| between("[", "]").map(Self::Index))
    }

    fn hash(&self) -> u32 {
        let (Self::Key(text) | Self::Index(text)) = self;
        crate::bytes::hash(crate::bytes::HASH_START, text.as_bytes())
    }
}

fn write(hook: &mut Hook<'_, '_>, json: &str) {
    hook.write(BlockType::ToolCall, json);
}
