//! What the derive's request writers are made of. Nothing here allocates or knows a vendor.

mod writer;

pub use self::writer::Writer;
