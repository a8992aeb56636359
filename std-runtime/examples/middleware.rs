//! Middleware that rewrites requests, and middleware that meters replies.

mod support;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use tokenwire::{Chunk, ChunkStream, Error, ErrorCode, Request, testing::Response};

const BUDGET: u64 = 5;

#[tokio::main]
async fn main() -> support::Outcome {
    let script = Response::chat().text("Red, yellow and blue.").usage(18, 7).finish();
    let (builder, model, _server) = support::connect([script]).await?;
    let spent = Arc::new(AtomicU64::new(0));
    let client = builder
        .middleware(|mut call, next| {
            call.request_mut().system.get_or_insert("Answer in one sentence.".into());
            next.stream(call)
        })
        .middleware(move |call, next| {
            if spent.load(Relaxed) >= BUDGET {
                return ChunkStream::failed(Error::new(ErrorCode::Quota, "the budget is spent"));
            }
            let spent = spent.clone();
            next.stream(call).inspect(move |chunk| {
                if let Chunk::Usage { usage } = chunk {
                    spent.fetch_add(usage.output_tokens, Relaxed);
                }
            })
        })
        .build()?;

    let request = Request::new(model).user("Name the primary colours.");
    println!("{}", client.complete(request.clone()).await?.text());
    match client.complete(request).await {
        Ok(reply) => println!("{}", reply.text()),
        Err(error) => println!("second call: {error}"),
    }
    Ok(())
}
