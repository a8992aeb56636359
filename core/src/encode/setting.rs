//! The types of an adapter's `#[wire]` fields.

use super::Writer;
use crate::{Json, List, Text};

/// A setting that goes into the body when it is set.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a `#[wire]` field",
    note = "use `bool`, an integer, `f32`, a string or `Json`, or an `Option` or a list of those"
)]
pub trait Setting {
    /// `None` and an empty list are unset.
    fn is_set(&self) -> bool {
        true
    }

    /// Writes it as JSON.
    fn write(&self, out: &mut Writer<'_>);
}

macro_rules! settings {
    ($($($ty:ty),* => |$value:ident, $out:ident| $write:expr;)*) => {$($(
        impl Setting for $ty {
            fn write(&self, $out: &mut Writer<'_>) {
                let $value = self;
                $write;
            }
        }
    )*)*};
}

settings! {
    bool => |flag, out| out.put(if *flag { "true" } else { "false" });
    u8, u16 => |number, out| out.integer((*number).into());
    u32 => |number, out| out.integer(*number);
    u64, usize => |number, out| out.wide_integer(false, *number as _);
    i8, i16, i32, i64 => |number, out| out.wide_integer(*number < 0, number.unsigned_abs() as _);
    f32 => |number, out| out.decimal(*number);
    str, Text<'_> => |text, out| out.string(text);
    Json<'_> => |json, out| out.put(json.as_str());
}

#[cfg(feature = "alloc")]
settings! {
    alloc::string::String => |text, out| out.string(text);
}

impl<T: Setting> Setting for Option<T> {
    fn is_set(&self) -> bool {
        self.as_ref().is_some_and(T::is_set)
    }

    fn write(&self, out: &mut Writer<'_>) {
        match self {
            Some(value) => value.write(out),
            None => out.put("null"),
        }
    }
}

impl<T: Setting> Setting for [T] {
    fn is_set(&self) -> bool {
        !self.is_empty()
    }

    fn write(&self, out: &mut Writer<'_>) {
        out.put_byte(b'[');
        for item in self {
            out.put(",");
            item.write(out);
        }
        out.put_byte(b']');
    }
}

macro_rules! through_deref {
    ($(impl[$($parameter:tt)*] $ty:ty;)*) => {$(
        impl<$($parameter)*> Setting for $ty {
            fn is_set(&self) -> bool {
                (**self).is_set()
            }

            fn write(&self, out: &mut Writer<'_>) {
                (**self).write(out);
            }
        }
    )*};
}

through_deref! {
    impl[T: Setting + ?Sized] &T;
    impl[T: Setting] List<'_, T>;
}

#[cfg(feature = "alloc")]
through_deref! {
    impl[T: Setting] alloc::vec::Vec<T>;
}
