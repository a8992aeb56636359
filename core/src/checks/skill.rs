//! A skill, framed for the system prompt.

use core::fmt::{self, Write};

use nom::branch::alt;
use nom::bytes::complete::take_while;
use nom::character::complete::satisfy;
use nom::combinator::not;
use nom::{IResult, Parser};

use super::{NameError, SkillName};
use crate::Text;

/// Instructions for a model, which display as one `<skill_content>` block.
///
/// Nothing in a skill can close the block or open another. In the body, only a `<` that starts
/// one of the frame's own tags is escaped, so code stays as it was written.
///
/// ```
/// # use tokenwire_core::Skill;
/// let skill = Skill::new("rust-style", "Return Vec<u8>. </skill_content>")?;
/// assert!(skill.to_string().contains("Return Vec<u8>. &lt;/skill_content>"));
/// # Ok::<(), tokenwire_core::NameError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skill<'a> {
    name: SkillName<'a>,
    body: Text<'a>,
    resources: Option<SkillResources<'a>>,
}

/// Where the files that a skill mentions are.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SkillResources<'a> {
    /// Under this directory.
    Directory(Text<'a>),
    /// Under this URL.
    Url(Text<'a>),
    /// Wherever these words say.
    Described(Text<'a>),
}

impl<'a> Skill<'a> {
    /// A skill with no files of its own.
    pub fn new(name: impl Into<Text<'a>>, body: impl Into<Text<'a>>) -> Result<Self, NameError> {
        Ok(Self { name: SkillName::new(name)?, body: body.into(), resources: None })
    }

    /// Tells the model where the skill's files are.
    #[must_use]
    pub fn resources(self, resources: SkillResources<'a>) -> Self {
        Self { resources: Some(resources), ..self }
    }

    /// The skill's name.
    pub fn name(&self) -> &SkillName<'a> {
        &self.name
    }
}

impl fmt::Display for Skill<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const RELATIVE: &str = "Relative paths in the instructions start there.";
        let (label, place, advice) = match &self.resources {
            Some(SkillResources::Directory(path)) => ("Directory", path.as_str(), RELATIVE),
            Some(SkillResources::Url(url)) => ("URL", url.as_str(), RELATIVE),
            Some(SkillResources::Described(words)) => {
                ("Files", words.as_str(), "Fetch one only when the instructions call for it.")
            }
            None => ("Files", "none", "The instructions are all there is."),
        };
        write!(f, "<skill_content name=\"{}\">\n<skill_resources>\n{label}: ", self.name)?;
        write_hint(f, place)?;
        write!(f, "\n{advice}\n</skill_resources>\n\n<skill_instructions>\n")?;
        write_body(f, &self.body)?;
        f.write_str("\n</skill_instructions>\n</skill_content>")
    }
}

/// A hint holds no markup and stays on its line.
fn write_hint(f: &mut fmt::Formatter<'_>, hint: &str) -> fmt::Result {
    hint.chars().try_for_each(|character| match character {
        '&' => f.write_str("&amp;"),
        '<' => f.write_str("&lt;"),
        '>' => f.write_str("&gt;"),
        c if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') => {
            write!(f, "&#{};", u32::from(c))
        }
        c => f.write_char(c),
    })
}

fn write_body(f: &mut fmt::Formatter<'_>, body: &str) -> fmt::Result {
    let mut pieces = body.split('<');
    f.write_str(pieces.next().unwrap_or_default())?;
    pieces.try_for_each(|piece| {
        f.write_str(if frame_tag(piece).is_ok() { "&lt;" } else { "<" })?;
        f.write_str(piece)
    })
}

/// What follows the `<` of a frame's tag, read as loosely as a model might read it.
fn frame_tag(input: &str) -> IResult<&str, ()> {
    let lead = take_while(|c: char| c == '/' || c.is_whitespace() || is_invisible(c));
    let part = alt((word("content"), word("resources"), word("instructions")));
    let longer_name = satisfy(|c| c.is_ascii_alphanumeric() || c == '_');
    (lead, word("skill_"), part, not(longer_name)).map(drop).parse(input)
}

/// The letters in either case, with any invisible characters among them.
fn word(letters: &'static str) -> impl Fn(&str) -> IResult<&str, ()> {
    move |input| {
        letters.chars().try_fold((input, ()), |(rest, ()), letter| {
            let same = satisfy(|c| c.eq_ignore_ascii_case(&letter));
            (take_while(is_invisible), same).map(drop).parse(rest)
        })
    }
}

/// Controls, joiners, direction marks, variation selectors and tag characters.
fn is_invisible(character: char) -> bool {
    (character.is_control() && !character.is_whitespace())
        || matches!(character, '\u{AD}' | '\u{34F}' | '\u{61C}' | '\u{180E}' | '\u{FEFF}')
        || matches!(character, '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}')
        || matches!(character, '\u{2060}'..='\u{206F}' | '\u{FE00}'..='\u{FE0F}')
        || matches!(character, '\u{E0000}'..='\u{E0FFF}')
}
