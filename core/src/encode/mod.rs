//! What the derive's request writers are made of. Nothing here allocates or knows a vendor.
//!
//! Generated code checks the request into a [`Context`], then walks its repaired history as
//! [`Turns`] of [`Part`]s and fills the spec's templates into a [`Writer`]. An accessor that gives
//! text gives `""` for a hole that is unset.

mod context;
mod extra;
mod ids;
mod part;
mod schema;
mod turn;
mod setting;
mod writer;

pub use self::context::Context;
pub use self::ids::IdRules;
pub use self::part::{Kind, Part, Parts, Results, field, is_spelled};
pub use self::schema::{Adaptation, parameters};
pub use self::turn::{Turn, Turns};
pub use self::setting::Setting;
pub use self::writer::Writer;
