//! Streams a reply.

mod support;

use std::io::Write;

use tokenwire::{Chunk, Request, testing::Response};

#[tokio::main]
async fn main() -> support::Outcome {
    let script = Response::chat().text("Hello! ").text("How can I help?").finish();
    let (builder, model, _server) = support::connect([script]).await?;
    let client = builder.build()?;

    let mut stream = client.stream(Request::new(model).user("Hello"));
    while let Some(chunk) = stream.next().await {
        if let Chunk::TextDelta { text, .. } = chunk? {
            print!("{text}");
            std::io::stdout().flush()?;
        }
    }
    println!();
    Ok(())
}
