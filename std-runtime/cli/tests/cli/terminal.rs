//! A conversation in a pseudo-terminal, which util-linux's `script` provides.

use std::{process::Stdio, time::Duration};

use tokenwire::testing::{Response, Server};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};

const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";
const PROMPT: &str = "> ";

struct Terminal(Child);

impl Terminal {
    fn chat(server: &Server, flags: &str) -> Self {
        let line = format!(r#"exec "$PROGRAM" chat --base-url {} {flags}"#, server.url());
        let program = env!("CARGO_BIN_EXE_tokenwire");
        let mut command = Command::new("script");
        command.args(["--quiet", "--return", "--command", &line, "/dev/null"]).env_clear();
        command.envs([("PROGRAM", program), ("TOKENWIRE_HOME", program), ("TERM", "xterm")]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
        Self(command.spawn().expect("`script` is installed"))
    }

    /// Waits for `text`, and returns all that was shown up to its end.
    async fn shows(&mut self, text: &str) -> String {
        let (screen, mut shown) = (self.0.stdout.as_mut().unwrap(), Vec::new());
        while !shown.ends_with(text.as_bytes()) {
            let Ok(Ok(byte)) =
                tokio::time::timeout(Duration::from_secs(30), screen.read_u8()).await
            else {
                panic!("no {text:?} in {:?}", String::from_utf8_lossy(&shown));
            };
            shown.push(byte);
        }
        String::from_utf8(shown).unwrap()
    }

    async fn press_after(&mut self, text: &str, keys: &str) {
        self.shows(text).await;
        self.0.stdin.as_mut().unwrap().write_all(keys.as_bytes()).await.unwrap();
    }

    async fn status(mut self) -> Option<i32> {
        // Waiting would close the keyboard, which is Ctrl-D.
        let _keyboard = self.0.stdin.take();
        let exit = tokio::time::timeout(Duration::from_secs(30), self.0.wait());
        exit.await.expect("it hung").unwrap().code()
    }
}

#[tokio::test]
async fn ctrl_c_stops_a_reply_or_drops_a_line_and_the_conversation_goes_on() {
    let script = [Response::chat().text("so far").stall(), Response::chat().text("done").finish()];
    let server = Server::start(script).await.unwrap();
    let mut terminal = Terminal::chat(&server, "-m openai-chat/m");
    terminal.press_after(PROMPT, "one\r").await;
    terminal.press_after("so far", CTRL_C).await;
    terminal.press_after(PROMPT, "oops").await;
    terminal.press_after("oops", CTRL_C).await;
    terminal.shows("Ctrl-C again").await;
    terminal.press_after(PROMPT, "two\r").await;
    terminal.shows("done").await;
    terminal.press_after(PROMPT, CTRL_D).await;
    assert_eq!(terminal.status().await, Some(0));

    let body = server.requests()[1].json();
    let said = body["messages"].as_array().unwrap().iter().map(|message| &message["content"]);
    assert_eq!(Vec::from_iter(said), ["one", "so far", "two"]);
}

#[tokio::test]
async fn a_second_ctrl_c_leaves() {
    let server = Server::start([Response::status(400)]).await.unwrap();
    let mut terminal = Terminal::chat(&server, "-m openai-chat/m");
    terminal.press_after(PROMPT, CTRL_C).await;
    terminal.shows("Ctrl-C again").await;
    terminal.press_after(PROMPT, CTRL_C).await;
    assert_eq!(terminal.status().await, Some(130));
}

#[tokio::test]
async fn a_conversation_that_no_turn_could_save_ends() {
    let server = Server::start([Response::status(400)]).await.unwrap();
    let mut terminal = Terminal::chat(&server, "-m openai-chat/");
    terminal.shows("name a model").await;
    assert_eq!(terminal.status().await, Some(2));

    let mut terminal = Terminal::chat(&server, "-m cohere/m --reasoning-effort max");
    terminal.press_after(PROMPT, "Hi\r").await;
    terminal.shows("UNSUPPORTED").await;
    assert_eq!(terminal.status().await, Some(1));
}

#[tokio::test]
async fn a_models_escape_sequence_does_not_reach_the_terminal() {
    let server = Server::start([Response::chat().text("a\x1b[2Jb").finish()]).await.unwrap();
    let shown = Terminal::chat(&server, "-m openai-chat/m Hi").shows("[2Jb").await;
    assert!(shown.ends_with("a\u{fffd}[2Jb"), "{shown:?}");
}
