//! A reply as a Rust value, watched while it streams.

mod support;

use tokenwire::{Extract, Request, testing::Response};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Capital {
    city: String,
    continent: Continent,
}

#[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
enum Continent {
    Europe,
    Elsewhere,
}

#[tokio::main]
async fn main() -> support::Outcome {
    let script = Response::chat().text(r#"{"city":"Pa"#).text(r#"ris","continent":"Europe"}"#);
    let (builder, model, _server) = support::connect([script.finish()]).await?;
    let client = builder.build()?;

    let request = Request::new(model).user("What is the capital of France?");
    let mut extraction = client.extract::<Capital>(request);
    while let Some(so_far) = extraction.partial().await {
        println!("so far: {so_far}");
    }
    let Capital { city, continent } = extraction.await?;
    println!("capital: {city}, {continent:?}");
    Ok(())
}
