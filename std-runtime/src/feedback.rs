//! What a user thought of a reply.

use crate::{AnonymousId, Error, Note, Reply};

/// A verdict on a reply. There is no third value: an unrated reply has no feedback.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rating {
    /// Good.
    Up,
    /// Bad.
    Down,
}

/// Reads `1` as up and `-1` as down. Zero, which stands for unrated, is `INVALID_REQUEST`.
impl TryFrom<i64> for Rating {
    type Error = Error;

    fn try_from(score: i64) -> Result<Self, Error> {
        match score {
            1 => Ok(Self::Up),
            -1 => Ok(Self::Down),
            _ => Err(Error::invalid(format!("a rating is 1 or -1, not {score}"))),
        }
    }
}

/// A rating, with the user's own words if there are any.
///
/// ```no_run
/// # use tokenwire::{Feedback, Note, NoteError, Rating, Reply};
/// # fn example(reply: Reply) -> Result<(), NoteError> {
/// Feedback { rating: Rating::Down, note: Some(Note::new("Too long")?) }.record(&reply);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Feedback<'a> {
    /// Up or down.
    pub rating: Rating,
    /// Why.
    pub note: Option<Note<'a>>,
}

impl Feedback<'_> {
    /// Emits an `INFO` event with the target `tokenwire::feedback`. It names the reply and carries
    /// the [`AnonymousId`], which is not made if nobody listens. Nothing goes to a provider.
    pub fn record(&self, reply: &Reply) {
        let origin = reply.origin.as_ref();
        tracing::info!(
            name: "gen_ai.evaluation.result",
            target: "tokenwire::feedback",
            {
                gen_ai.evaluation.name = "user_feedback",
                gen_ai.evaluation.score.label = match self.rating {
                    Rating::Up => "up",
                    Rating::Down => "down",
                },
                gen_ai.evaluation.explanation = self.note.as_ref().map(|note| note.as_str()),
                gen_ai.response.id = origin.and_then(|origin| origin.response_id.as_deref()),
                gen_ai.response.model = origin.map(|origin| origin.model.as_str()),
                tokenwire.route = origin.map(|origin| origin.route.as_str()),
                enduser.pseudo.id = %AnonymousId::get(),
            },
            "feedback"
        );
    }
}
