//! The `tokenwire` command. Data goes to stdout, and everything else to stderr.

mod bench;
mod chat;
mod check;
mod connection;
mod demo;
mod exit;
mod input;
mod json_lines;
mod listing;
mod output;
mod warnings;
mod wire;

use std::process::ExitCode;

use clap::Parser;

use self::exit::Exit;

/// One streaming protocol for every LLM provider
#[derive(Parser)]
#[command(name = "tokenwire", version)]
enum Command {
    /// Run a scripted exchange through the real HTTP client; needs no key and no network
    Demo,
    /// Stream a model's reply, or hold a conversation
    Chat(chat::Chat),
    /// Turn a recorded response body into chunks, one JSON object a line
    Decode(wire::Decode),
    /// Turn a request into the body that a route would send
    Encode(wire::Encode),
    /// Split server-sent events into one JSON object a line
    Events(wire::Events),
    /// List the routes, with their URLs and key variables
    Providers(listing::Providers),
    /// Ask a route which models it has
    Models(listing::Models),
    /// Try text, usage, a second turn, tools and reasoning on a model, and print what works
    Check(check::Check),
    /// Measure the decoder on a recorded body, or an endpoint's latency and tokens a second
    Bench(bench::Bench),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Demo => block_on(demo::run()),
        Command::Chat(command) => block_on(command.run()),
        Command::Decode(command) => command.run(),
        Command::Encode(command) => command.run(),
        Command::Events(command) => command.run(),
        Command::Providers(command) => command.run(),
        Command::Models(command) => block_on(command.run()),
        Command::Check(command) => block_on(command.run()),
        Command::Bench(command) => block_on(command.run()),
    };
    result.map_or_else(Exit::report, |()| ExitCode::SUCCESS)
}

/// Runs a command that uses the network, and shows the library's warnings, such as retries.
fn block_on(command: impl Future<Output = Result<(), Exit>>) -> Result<(), Exit> {
    warnings::show();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(command);
    // A name lookup or a read of the terminal cannot be interrupted, and is not worth waiting for.
    runtime.shutdown_background();
    result
}
