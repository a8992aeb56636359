//! Lets an example talk to a scripted server, unless `ROUTE/MODEL` is given as its argument.

use tokenwire::testing::{Response, Server};
use tokenwire::{Client, ClientBuilder};

pub(crate) type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// A client's builder and the model to ask. The server stops when it is dropped.
pub(crate) async fn connect(
    script: impl IntoIterator<Item = Response>,
) -> Outcome<(ClientBuilder, String, Option<Server>)> {
    if let Some(model) = std::env::args().nth(1) {
        return Ok((Client::builder().home_config()?, model, None));
    }
    eprintln!("(a scripted server is answering; pass ROUTE/MODEL for a real model)");
    let server = Server::start(script).await?;
    Ok((server.builder(), "scripted/model".into(), Some(server)))
}
