//! A conversation on a terminal.

use tokenwire::{Block, Client, ErrorCode, Message, Request, Role};

use super::{Chat, prompt::Prompt};
use crate::exit::{Exit, describe};
use crate::output::note;

impl Chat {
    pub(super) async fn converse(
        &self,
        client: &Client,
        mut history: Request<'static>,
        mut attached: Vec<Block<'static>>,
    ) -> Result<(), Exit> {
        if history.model.is_empty() {
            return Err(Exit::Usage(format!("name a model, as in `{}/MODEL`", history.route)));
        }
        note(format_args!("{}: Ctrl-C stops a reply, Ctrl-D leaves.", self.connection.model));
        let prompt = Prompt::new()?;
        while let Some(line) = prompt.read().await? {
            let content = attached.iter().cloned().chain([Block::text(line)]);
            let asked = history.clone().message(Message::new(Role::User, Vec::from_iter(content)));
            let said = match self.show(client.stream(asked.clone())).await {
                Ok(reply) => Message::from(reply),
                Err(Exit::Call(error)) => {
                    use ErrorCode::{Auth, InvalidCredential, MissingCredential, Unsupported};
                    match error.code() {
                        // No later turn could do better.
                        Auth | InvalidCredential | MissingCredential | Unsupported => {
                            return Err(error.into());
                        }
                        ErrorCode::Aborted => {}
                        _ => note(format_args!("error: {}", describe(&error))),
                    }
                    // What the user has read stays in the conversation; an unanswered turn does not.
                    match error.partial().text() {
                        text if text.trim().is_empty() => continue,
                        text => Message::assistant(text),
                    }
                }
                Err(exit) => return Err(exit),
            };
            history = asked.message(said);
            attached.clear();
        }
        Ok(())
    }
}
