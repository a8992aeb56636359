//! The commands that need no network.

mod decode;
mod encode;
mod events;
mod misfit;

use tokenwire::{Client, Dialect};

pub(crate) use self::{decode::Decode, encode::Encode, events::Events};
use crate::exit::Exit;

/// The dialect of a built-in route.
pub(crate) fn dialect(name: &str) -> Result<&'static Dialect, Exit> {
    Ok(Client::builder().get_route(name).map_err(Exit::usage)?.adapter().dialect())
}
