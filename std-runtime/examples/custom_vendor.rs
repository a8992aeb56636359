//! A vendor of your own, derived from a built-in dialect.
//!
//! Given `ROUTE/MODEL`, it talks to the address of that route, which must be OpenAI-compatible.

mod support;

use tokenwire::adapters::OpenAiCompatible;
use tokenwire::{Adapter, Credential, Request, Route, testing::Response};

#[derive(Adapter)]
#[adapter(extends = OpenAiCompatible, name = "acme", base_url = "https://llm.acme.example/v1",
          key_env = "ACME_API_KEY")]
#[request(unsupported(stop))]
struct Acme {
    /// A setting that only this vendor has, sent when it is set.
    #[wire("top_k")]
    top_k: Option<u32>,
}

#[tokio::main]
async fn main() -> support::Outcome {
    let script = Response::chat().text("Hello from Acme.").finish();
    let (builder, target, _server) = support::connect([script]).await?;
    let request = Request::new(target).user("Hello");

    // Acme does not exist, so its route borrows another's address and key variable.
    let stand_in = builder.get_route(&request.route)?;
    let variables = stand_in.key_variables();
    let key = variables.into_iter().find(|name| std::env::var_os(name).is_some());
    let acme = Route::new(Acme { top_k: Some(40) })
        .base_url(stand_in.url()?)
        .credential(key.map_or_else(Credential::none, Credential::env));

    let request = request.clone().target(format!("acme/{}", request.model));
    let client = builder.route(acme.clone()).build()?;
    println!("body: {}", String::from_utf8(client.provider(acme).encode(&request)?)?);
    println!("reply: {}", client.complete(request.clone()).await?.text());
    if let Err(error) = client.complete(request.stop("END")).await {
        println!("with a stop sequence: {error}");
    }
    Ok(())
}
