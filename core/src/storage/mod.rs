//! Containers that are fixed on a small host and grow on a large one. None of them can panic.

mod buffer;
mod stack;
mod word;

pub(crate) use self::{buffer::Buffer, stack::Stack, word::Word};

/// There is no room for more.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Full;

/// Copies `source` to `target[at..]`, and returns where it ends.
#[inline]
pub(crate) fn put(target: &mut [u8], at: usize, source: &[u8]) -> Result<usize, Full> {
    let room = target.get_mut(at..).and_then(|rest| rest.get_mut(..source.len())).ok_or(Full)?;
    // Unlike `copy_from_slice`, this holds no panic for the optimiser to remove.
    room.iter_mut().zip(source).for_each(|(to, from)| *to = *from);
    Ok(at + source.len())
}
