//! The consumer's side: agents, structured output, attachments, feedback and stored files.

mod agent;
mod attachments;
mod callback;
mod conversation;
mod extract;
mod feedback;
mod recording;

use tokenwire::Request;

fn ask() -> Request<'static> {
    Request::new("any/model").user("Go")
}
