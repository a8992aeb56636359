//! A live view of JSON that is still arriving.

use alloc::{string::String, vec::Vec};

use serde_json::{Map, Value};

use crate::JsonError;
use crate::json::{Kind, Scanner, Visitor, unescape};

/// The deepest nesting that `serde_json` reads.
const MAX_DEPTH: u16 = 128;
/// Each update looks up the keys above it, so unbounded keys would make the cost quadratic.
const MAX_KEY_BYTES: usize = 1024;

/// The value that some JSON text has so far, such as a tool call's arguments while they stream.
///
/// Each delta is read once and updates the value in place, so a whole stream costs time in
/// proportion to its length. Strings, arrays and objects show as they grow. A number, a boolean
/// or a null shows only when it is whole, since `12` may yet become `125`. A key shows
/// its first 1,024 bytes.
///
/// ```
/// # use tokenwire_core::PartialJson;
/// let mut arguments = PartialJson::new();
/// arguments.push(r#"{"city": "Par"#)?;
/// assert_eq!(arguments.value()["city"], "Par");
/// arguments.push(r#"is", "days": 1"#)?;
/// assert_eq!(arguments.value().to_string(), r#"{"city":"Paris"}"#);
/// # Ok::<(), tokenwire_core::JsonError>(())
/// ```
#[derive(Clone, Debug)]
pub struct PartialJson {
    scanner: Scanner,
    tree: Tree,
    error: Option<JsonError>,
}

impl PartialJson {
    /// A view of no text, whose value is null.
    pub fn new() -> Self {
        Self { scanner: Scanner::new(MAX_DEPTH), tree: Tree::default(), error: None }
    }

    /// Reads the next delta. After an error the value stays as it is, and the error repeats.
    pub fn push(&mut self, delta: &str) -> Result<(), JsonError> {
        if self.error.is_none() {
            let mut read = Read { input: delta.as_bytes(), start: 0, tree: &mut self.tree };
            self.error = self.scanner.scan_all(delta.as_bytes(), &mut read).err();
            if self.error.is_none() {
                read.suspend();
            }
        }
        self.error.map_or(Ok(()), Err)
    }

    /// The value so far.
    pub fn value(&self) -> &Value {
        &self.tree.root
    }

    /// A number that rises whenever the value changes, to tell when to draw it again.
    pub fn revision(&self) -> u64 {
        self.tree.revision
    }
}

impl Default for PartialJson {
    fn default() -> Self {
        Self::new()
    }
}

#[derive(Clone, Debug, Default)]
struct Tree {
    root: Value,
    revision: u64,
    /// For each open container, the key of its newest member; for an array it stays empty.
    path: Vec<String>,
    /// The scalar that is being read.
    scalar: Option<Kind>,
    /// The part of a key or a scalar that is not in the tree yet, as the JSON spells it.
    pending: Vec<u8>,
}

impl Tree {
    /// The newest member of the last container in `path`.
    fn descend<'v>(root: &'v mut Value, path: &[String]) -> Option<&'v mut Value> {
        path.iter().try_fold(root, |value, key| match value {
            Value::Array(items) => items.last_mut(),
            object => object.get_mut(key),
        })
    }

    fn insert(&mut self, value: Value) {
        self.revision += 1;
        let Some((key, parents)) = self.path.split_last() else { return self.root = value };
        match Self::descend(&mut self.root, parents) {
            Some(Value::Array(items)) => items.push(value),
            Some(Value::Object(members)) => drop(members.insert(key.clone(), value)),
            _ => {}
        }
    }

    /// Moves the first `len` pending bytes into the open string.
    fn extend_string(&mut self, len: usize) {
        self.revision += u64::from(len > 0);
        if let Some(Value::String(text)) = Self::descend(&mut self.root, &self.path) {
            append(text, self.pending.drain(..len).as_slice());
        }
    }
}

fn append(text: &mut String, raw: &[u8]) {
    unescape(raw, &mut |piece| text.push_str(&String::from_utf8_lossy(piece)));
}

/// The length of `raw` without an unfinished escape, or half a surrogate pair, at its end.
fn settled_len(raw: &[u8]) -> usize {
    let (mut rest, mut settled) = (raw, 0);
    loop {
        let at = raw.len() - rest.len();
        rest = match rest {
            // The pair's second half may follow, so only what came before is settled.
            [
                b'\\',
                b'u',
                b'd' | b'D',
                b'8' | b'9' | b'a' | b'b' | b'A' | b'B',
                _,
                _,
                rest @ ..,
            ] => {
                settled = at;
                rest
            }
            [b'\\', b'u', _, _, _, _, rest @ ..] => {
                settled = at + 6;
                rest
            }
            [] | [b'\\'] | [b'\\', b'u', ..] => return settled,
            [b'\\', _, rest @ ..] | [_, rest @ ..] => {
                settled = raw.len() - rest.len();
                rest
            }
        };
    }
}

/// One delta on its way into the tree.
struct Read<'a> {
    input: &'a [u8],
    /// Where the open scalar starts in `input`.
    start: usize,
    tree: &'a mut Tree,
}

impl Read<'_> {
    fn take_until(&mut self, end: usize) {
        self.tree.pending.extend_from_slice(self.input.get(self.start..end).unwrap_or_default());
    }

    fn suspend(&mut self) {
        if let Some(kind) = self.tree.scalar {
            self.take_until(self.input.len());
            if kind == Kind::String {
                self.tree.extend_string(settled_len(&self.tree.pending));
            }
        }
    }
}

impl Visitor for Read<'_> {
    fn key_piece(&mut self, raw: &[u8]) {
        self.tree.pending.extend_from_slice(raw);
    }

    fn key(&mut self, raw: &[u8], _escaped: bool) {
        self.key_piece(raw);
        if let Some(key) = self.tree.path.last_mut() {
            key.clear();
            append(key, self.tree.pending.drain(..).as_slice());
            key.truncate(key.floor_char_boundary(MAX_KEY_BYTES));
        }
    }

    fn begin_scalar(&mut self, kind: Kind, at: usize) {
        (self.tree.scalar, self.start) = (Some(kind), at);
        if kind == Kind::String {
            self.tree.insert(Value::String(String::new()));
        }
    }

    fn end_scalar(&mut self, end: usize, _shrinkage: u16) {
        self.take_until(end);
        if self.tree.scalar.take() == Some(Kind::String) {
            self.tree.extend_string(self.tree.pending.len());
        } else {
            // Only a number beyond the range of `f64` fails, and shows as null.
            let value = serde_json::from_slice(self.tree.pending.drain(..).as_slice());
            self.tree.insert(value.unwrap_or_default());
        }
    }

    fn begin_container(&mut self, kind: Kind, _at: usize) {
        self.tree.insert(match kind {
            Kind::Array => Value::Array(Vec::new()),
            _ => Value::Object(Map::new()),
        });
        self.tree.path.push(String::new());
    }

    fn end_container(&mut self, _end: usize, _empty: bool) {
        self.tree.path.pop();
    }
}
