//! The commands that need no network.

mod decode;
mod encode;
mod events;
mod misfit;

pub(crate) use self::{decode::Decode, encode::Encode, events::Events};
