//! Runs the binary as a user would.

mod chat;
mod keys;
mod manual;
mod probes;
#[cfg(target_os = "linux")]
mod terminal;
mod typed;
mod wire;

use std::process::Stdio;

use serde_json::Value;
use tokio::{io::AsyncWriteExt, process::Command};

/// The command, with no variables, and so with no keys and no configuration.
fn tokenwire(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tokenwire"));
    command.args(arguments).env_clear().env("TOKENWIRE_HOME", env!("CARGO_BIN_EXE_tokenwire"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    command
}

#[derive(Debug)]
struct Ran {
    status: i32,
    out: String,
    err: String,
}

impl Ran {
    fn lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    fn finish(&self) -> Value {
        self.lines().pop().unwrap()
    }

    fn code(&self) -> Value {
        self.finish()["reason"]["failure"]["code"].clone()
    }
}

async fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Ran {
    let mut child = command.spawn().unwrap();
    // The command may exit without reading.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref()).await;
    let output = child.wait_with_output().await.unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran {
        status: output.status.code().unwrap(),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}
