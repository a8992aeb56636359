//! The grammars of skill, tool and route names.

use core::fmt;

use nom::bytes::complete::take_while1;
use nom::character::complete::one_of;
use nom::combinator::{all_consuming, cut};
use nom::multi::many0_count;
use nom::{Finish, IResult, Parser};

use super::{MAX_LEN, ToolName, checked_text, is_tool_character};
use crate::Text;

checked_text! {
    /// A skill's name in kebab case: runs of lowercase ASCII letters or digits, joined by single
    /// hyphens.
    SkillName
}

checked_text! {
    /// A route's name: runs of lowercase ASCII letters or digits, joined by a single `-`, `_` or
    /// `.`, and at most 64 characters in all.
    RouteName
}

impl<'a> SkillName<'a> {
    /// Checks `name`.
    pub fn new(name: impl Into<Text<'a>>) -> Result<Self, NameError> {
        Grammar::Skill.check(name.into()).map(Self)
    }
}

impl<'a> ToolName<'a> {
    /// Checks `name`.
    ///
    /// ```
    /// # use tokenwire_core::ToolName;
    /// let error = ToolName::new("get weather").unwrap_err();
    /// assert_eq!((error.offset(), error.found()), (3, Some(' ')));
    /// ```
    pub fn new(name: impl Into<Text<'a>>) -> Result<Self, NameError> {
        Grammar::Tool.check(name.into()).map(Self)
    }
}

impl<'a> RouteName<'a> {
    /// Checks `name`.
    pub fn new(name: impl Into<Text<'a>>) -> Result<Self, NameError> {
        Grammar::Route.check(name.into()).map(Self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Grammar {
    Skill,
    Tool,
    Route,
}

impl Grammar {
    fn parse(self, name: &str) -> IResult<&str, ()> {
        let word = || take_while1(|c: char| c.is_ascii_lowercase() || c.is_ascii_digit());
        // The cut blames what follows a joint, not the joint.
        let joined = |joints| (word(), many0_count((one_of(joints), cut(word())))).map(drop);
        match self {
            Self::Skill => all_consuming(joined("-")).parse(name),
            Self::Route => all_consuming(joined("-_.")).parse(name),
            Self::Tool => all_consuming(take_while1(is_tool_character).map(drop)).parse(name),
        }
    }

    fn check(self, name: Text<'_>) -> Result<Text<'_>, NameError> {
        let refused = self.parse(&name).finish().err().map(|error| name.len() - error.input.len());
        let excess = (self != Self::Skill && name.len() > MAX_LEN).then_some(MAX_LEN);
        let Some(offset) = refused.into_iter().chain(excess).min() else { return Ok(name) };
        let found = name.get(offset..).and_then(|rest| rest.chars().next());
        Err(NameError { grammar: self, offset, found })
    }
}

/// Where a name leaves its grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NameError {
    grammar: Grammar,
    offset: usize,
    found: Option<char>,
}

impl NameError {
    /// How many characters come before the fault. They are ASCII, so it is a byte offset too.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// The offending character, or `None` if the name ends too early.
    pub fn found(&self) -> Option<char> {
        self.found
    }
}

impl fmt::Display for NameError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, rule) = match self.grammar {
            Grammar::Skill => ("skill", "lowercase letters and digits, joined by single hyphens"),
            Grammar::Tool => ("tool", "1 to 64 ASCII letters, digits, `_` or `-`"),
            Grammar::Route => {
                ("route", "up to 64 lowercase letters and digits, joined by single `-`, `_` or `.`")
            }
        };
        match (self.found, self.offset) {
            (Some(found), at) => write!(f, "the {kind} name has {found:?} at character {}", at + 1),
            (None, 0) => write!(f, "the {kind} name is empty"),
            (None, at) => write!(f, "the {kind} name ends with a separator at character {at}"),
        }?;
        write!(f, "; use {rule}")
    }
}

impl core::error::Error for NameError {}
