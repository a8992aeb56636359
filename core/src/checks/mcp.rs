//! The names under which a model sees the tools of MCP servers.

use core::{fmt, iter};

use sha2::{Digest, Sha256};

use super::ToolName;
use super::{MAX_LEN, is_tool_character};

const HASH_DIGITS: usize = 12;
/// What is left of a name for its readable part, once `_` and the hash are added.
const STEM_LEN: usize = MAX_LEN - 1 - HASH_DIGITS;

/// The public name of an MCP server's tool: `mcp__server__tool`, made into a valid [`ToolName`].
///
/// Where that loses something, or could be read as another server and tool, the name ends in 48
/// bits of a hash of the two, so that different tools get different names.
///
/// ```
/// # use tokenwire_core::McpName;
/// assert_eq!(McpName::new("github", "create_issue").as_str(), "mcp__github__create_issue");
/// assert_eq!(McpName::new("srv", "admin.reset").as_str(), "mcp__srv__admin_reset_3b185f786768");
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct McpName {
    bytes: [u8; MAX_LEN],
    len: usize,
}

impl McpName {
    /// Names the `tool` of `server`. Both may be any text.
    pub fn new(server: &str, tool: &str) -> Self {
        let plain = Self::from_bytes(joined(server, [tool]));
        let lossless = server.chars().chain(tool.chars()).all(is_tool_character)
            && joined(server, [tool]).nth(MAX_LEN).is_none();
        let ambiguous = server.contains("__") || server.ends_with('_') || plain.looks_hashed();
        if lossless && !ambiguous {
            return plain;
        }
        let nibbles = identity(server, tool).into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
        let digits = nibbles.filter_map(|n| char::from_digit(n.into(), 16)).map(|c| c as u8);
        let stem = joined(server, [tool]).take(STEM_LEN);
        Self::from_bytes(stem.chain(*b"_").chain(digits.take(HASH_DIGITS)))
    }

    /// The name's text.
    pub fn as_str(&self) -> &str {
        self.bytes.get(..self.len).and_then(|name| str::from_utf8(name).ok()).unwrap_or_default()
    }

    /// The name, for a [`Tool`](crate::Tool).
    pub fn tool_name(&self) -> ToolName<'_> {
        ToolName(self.as_str().into())
    }

    fn from_bytes(source: impl Iterator<Item = u8>) -> Self {
        let mut bytes = [0; MAX_LEN];
        let len = bytes.iter_mut().zip(source).map(|(slot, byte)| *slot = byte).count();
        Self { bytes, len }
    }

    fn looks_hashed(&self) -> bool {
        self.as_str().rsplit_once('_').is_some_and(|(_, end)| {
            end.len() == HASH_DIGITS && end.bytes().all(|b| matches!(b, b'0'..=b'9' | b'a'..=b'f'))
        })
    }
}

/// The whole name. A character is replaced once per UTF-16 unit, as JavaScript hosts do it.
fn joined<'a, const N: usize>(server: &'a str, tool: [&'a str; N]) -> impl Iterator<Item = u8> {
    let parts = ["mcp__", server, "__"].into_iter().chain(tool);
    parts.flat_map(str::chars).flat_map(|character| {
        let byte = if is_tool_character(character) { character as u8 } else { b'_' };
        iter::repeat_n(byte, character.len_utf16())
    })
}

fn identity(server: &str, tool: &str) -> [u8; 32] {
    let mut hash = Sha256::new().chain_update(server).chain_update([0]).chain_update(tool);
    // A zero byte in the server gives the same hash as the pair that splits there. If the stems
    // agree too, the place of the split has to count; no UTF-8 text contains the 0xFF before it.
    if let Some((head, tail)) = server.rsplit_once('\0')
        && joined(head, [tail, "\0", tool]).take(STEM_LEN).eq(joined(server, [tool]).take(STEM_LEN))
    {
        hash = hash.chain_update([0xFF]).chain_update((server.len() as u64).to_le_bytes());
    }
    hash.finalize().into()
}

impl fmt::Debug for McpName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl fmt::Display for McpName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}
