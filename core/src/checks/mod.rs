//! Checks on data from outside. A type here can only be built by passing its check.

mod inline;
#[cfg(feature = "mcp")]
mod mcp;
#[cfg(feature = "checks")]
mod media;
#[cfg(feature = "checks")]
mod name;
#[cfg(feature = "checks")]
mod note;
#[cfg(feature = "checks")]
mod skill;

pub use self::inline::InlineMedia;
#[cfg(feature = "mcp")]
pub use self::mcp::McpName;
#[cfg(feature = "checks")]
pub use self::{
    media::{Base64, MediaError, sniff_media_type},
    name::{NameError, RouteName, SkillName},
    note::{Note, NoteError},
    skill::{Skill, SkillResources},
};

/// Declares text that has passed a check. Only this module and its children can wrap a value.
macro_rules! checked_text {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize), serde(transparent))]
        pub struct $name<'a>($crate::Text<'a>);

        #[cfg(feature = "alloc")]
        impl $name<'_> {
            /// Copies the text if it is borrowed.
            pub fn into_owned(self) -> $name<'static> {
                $name(self.0.into_owned())
            }
        }

        impl<'a> core::ops::Deref for $name<'a> {
            type Target = $crate::Text<'a>;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl<'a> From<$name<'a>> for $crate::Text<'a> {
            fn from(checked: $name<'a>) -> Self {
                checked.0
            }
        }

        impl<'a, T> PartialEq<T> for $name<'a>
        where
            $crate::Text<'a>: PartialEq<T>,
            T: AsRef<str> + ?Sized,
        {
            fn eq(&self, other: &T) -> bool {
                self.0 == *other
            }
        }

        impl core::fmt::Display for $name<'_> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                self.0.fmt(f)
            }
        }

        #[cfg(feature = "serde")]
        impl<'de> serde::Deserialize<'de> for $name<'_> {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                Self::new($crate::Text::deserialize(input)?).map_err(serde::de::Error::custom)
            }
        }
    };
}
#[cfg(feature = "checks")]
use checked_text;

checked_text! {
    /// A tool's name, in the form that all dialects take: 1 to 64 ASCII letters, digits, `_` or `-`.
    ToolName
}

impl ToolName<'_> {
    /// The verdict of `new`, without the code that says where the fault is.
    pub(crate) fn is_valid(name: &str) -> bool {
        (1..=MAX_LEN).contains(&name.len()) && name.bytes().map(char::from).all(is_tool_character)
    }
}

/// The longest name of a tool or a route.
const MAX_LEN: usize = 64;

fn is_tool_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-')
}
