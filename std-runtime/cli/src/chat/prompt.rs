//! Reads the user's turns. A terminal's own line editing cuts long lines and splits a paste.

use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use rustyline::{Behavior, Config, DefaultEditor, error::ReadlineError};

use crate::{exit::Exit, output::note};

pub(super) struct Prompt(Arc<Mutex<DefaultEditor>>);

impl Prompt {
    pub(super) fn new() -> io::Result<Self> {
        // The editor draws on the terminal itself, so that stdout holds only the answers.
        let config = Config::builder().auto_add_history(true).behavior(Behavior::PreferTerm);
        let editor = DefaultEditor::with_config(config.build()).map_err(io::Error::other)?;
        Ok(Self(Arc::new(Mutex::new(editor))))
    }

    /// The next turn that is not blank, or `None` after Ctrl-D.
    ///
    /// One Ctrl-C only drops the line: it may have been meant for a reply that had just ended.
    pub(super) async fn read(&self) -> Result<Option<String>, Exit> {
        note("");
        let mut is_warned = false;
        loop {
            let editor = self.0.clone();
            let read = move || editor.lock().unwrap_or_else(PoisonError::into_inner).readline("> ");
            match tokio::task::spawn_blocking(read).await.map_err(io::Error::from)? {
                Ok(line) if line.trim().is_empty() => {}
                Ok(line) => return Ok(Some(line)),
                Err(ReadlineError::Eof) => return Ok(None),
                Err(ReadlineError::Interrupted) if is_warned => return Err(Exit::Interrupted),
                Err(ReadlineError::Interrupted) => {
                    is_warned = true;
                    note("Ctrl-C again, or Ctrl-D, leaves.");
                }
                Err(error) => return Err(io::Error::other(error).into()),
            }
        }
    }
}
