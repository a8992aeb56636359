//! A conversation that outlives its process.

use std::{io, path::Path};

use serde::{Deserialize, Serialize};

use crate::{Message, Request, Text, stored};

const VERSION: u32 = 1;

/// A system prompt and messages, which save and load as JSON with their replay data.
///
/// ```
/// # use tokenwire::{Conversation, Message};
/// let mut conversation = Conversation::default();
/// conversation.push(Message::user("Hello"));
/// assert_eq!(Conversation::from_json(&conversation.to_json())?, conversation);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conversation {
    /// The system prompt.
    pub system: Option<Text<'static>>,
    /// The turns so far.
    pub messages: Vec<Message<'static>>,
}

/// The stored form. It is private so that no file is ever written without its version.
#[derive(Serialize, Deserialize)]
struct Fields<M> {
    #[serde(skip_serializing_if = "Option::is_none")]
    system: Option<Text<'static>>,
    messages: M,
}

impl Conversation {
    /// Adds a message, or a [`Reply`](crate::Reply).
    pub fn push<'a>(&mut self, message: impl Into<Message<'a>>) {
        self.messages.push(message.into().into_owned());
    }

    /// A request to `route/model` for the next turn.
    pub fn request<'a>(&'a self, target: impl Into<Text<'a>>) -> Request<'a> {
        let mut request = Request::new(target).messages(&self.messages);
        request.system = self.system.clone();
        request
    }

    /// The JSON form, which has a `version` and opens in every later release.
    pub fn to_json(&self) -> String {
        stored::to_json(VERSION, &self.fields())
    }

    /// Reads the JSON form.
    ///
    /// # Errors
    /// If it is not a conversation, or is of a later version.
    pub fn from_json(json: &str) -> io::Result<Self> {
        stored::from_json(VERSION, json).map(Self::from_fields)
    }

    /// Replaces the file at `path` in one step, so that a crash leaves the old conversation or the
    /// new one. On Unix only its owner can read it.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        stored::save(VERSION, path.as_ref(), &self.fields())
    }

    /// Reads a saved conversation.
    ///
    /// # Errors
    /// If the file cannot be read, is not a conversation, or is of a later version.
    pub fn load(path: impl AsRef<Path>) -> io::Result<Self> {
        stored::load(VERSION, path.as_ref()).map(Self::from_fields)
    }

    fn fields(&self) -> Fields<&[Message<'static>]> {
        Fields { system: self.system.clone(), messages: &self.messages }
    }

    fn from_fields(Fields { system, messages }: Fields<Vec<Message<'static>>>) -> Self {
        Self { system, messages }
    }
}
