//! What the derive's request writers are made of. Nothing here knows a vendor.
//!
//! Generated code checks the request into a [`Context`], then walks its repaired history as
//! [`Turn`]s of [`Part`]s and fills the spec's templates into a [`Writer`]. An accessor that gives
//! text gives `""` for a hole that is unset.
//!
//! Hot functions are inlined on a server, where a literal's copy then becomes a few stores, and are
//! kept whole on bare metal, where each inlined copy costs flash.

mod check;
mod context;
mod escape;
mod extra;
mod ids;
mod names;
mod number;
mod part;
mod results;
mod schema;
mod setting;
mod text;
mod turn;
mod walk;
mod writer;

pub use self::context::Context;
pub use self::ids::IdRules;
pub use self::part::Part;
pub use self::schema::{Adaptation, parameters};
pub use self::setting::Setting;
pub use self::text::is_spelled;
pub use self::turn::Turn;
pub use self::walk::{BLANK, Visit};
pub(crate) use self::writer::Refusal;
pub use self::writer::Writer;
pub use crate::types::kind::Kind;

/// How often a list is searched where it lies before it is worth an index, and an allocation.
#[cfg(feature = "alloc")]
const MAX_SEARCHES: u32 = 64;
