use std::{sync::Arc, time::Duration};

use tokio::time::Instant;

use crate::support::*;

fn serving(provider: impl Provider) -> Client {
    let client = Client::builder().build().unwrap();
    client.registry().register(&["scripted"], provider).unwrap();
    client
}

fn retried(model: &Scripted) -> ChunkStream {
    serving(model.clone()).stream(ask())
}

#[tokio::test(start_paused = true)]
async fn five_retries_back_off_from_half_a_second() {
    let model = Scripted::new(vec![Turn::new().fail(ErrorCode::Server, "busy"); 9]);
    let started = Instant::now();
    assert_eq!(failure(retried(&model)).await.code(), ErrorCode::Server);
    assert_eq!(model.requests().len(), 6);
    assert!((11.6..15.51).contains(&started.elapsed().as_secs_f64()));
}

#[tokio::test(start_paused = true)]
async fn a_providers_delay_is_waited_out_or_returned() {
    let asking = |seconds: u64| {
        let mut failure = Failure::new(ErrorCode::RateLimit, "slow down");
        failure.provider_retry_after_ms = Some(seconds * 1000);
        Turn::new().finish(failure.into())
    };
    let started = Instant::now();
    let error = failure(retried(&Scripted::new([asking(45), asking(61), asking(1)]))).await;
    assert_eq!(started.elapsed().as_secs(), 45);
    assert_eq!(error.retry_after(), Some(Duration::from_secs(61)));
}

#[tokio::test]
async fn every_passing_fault_before_content_is_retried_unseen() {
    let overload =
        serde_json::json!({ "error": { "type": "overloaded_error", "message": "busy" } });
    let server = serve([
        Response::status(429).header("retry-after", "0.001"),
        Response::nothing().cut(),
        Response::chat().usage(1, 0).event(overload),
        Response::chat().send(": ping\n\n").cut(),
        Response::chat().usage(1, 0).finish(),
        says("once"),
    ])
    .await;
    let client = server.builder().settings(quick_retry).build().unwrap();
    let (chunks, error) = drain(client.stream(ask())).await;
    assert_eq!((deltas(&chunks).as_str(), error.is_none(), chunks.len()), ("once", true, 4));
    let requests = server.requests();
    assert!(requests.len() == 6 && requests.iter().all(|next| next.body == requests[0].body));
}

#[tokio::test]
async fn a_lasting_fault_is_not_retried() {
    for (status, body) in
        [(401, ""), (400, ""), (429, r#"{"error":{"code":"insufficient_quota"}}"#)]
    {
        let server = serve([Response::status(status).send(body), says("never")]).await;
        failure(server.client().stream(ask())).await;
        assert_eq!(server.requests().len(), 1, "{status}");
    }
}

#[tokio::test]
async fn a_stream_never_repeats_text_but_complete_starts_again() {
    let script = || [Response::chat().text("half").cut(), says("whole")];
    let server = serve(script()).await;
    assert_eq!(failure(server.client().stream(ask())).await.partial().text(), "half");
    assert_eq!(server.requests().len(), 1);

    let server = serve(script()).await;
    let client = server.builder().settings(quick_retry).build().unwrap();
    let (chunks, _) = drain(client.stream(Call::new(ask()).whole())).await;
    assert_eq!(
        (deltas(&chunks), Reply::from_iter(&chunks).text()),
        ("whole".into(), "whole".into())
    );
}

#[tokio::test]
async fn complete_fails_with_the_last_attempts_text_under_the_routes_own_policy() {
    let server = serve(["one", "two", "three"].map(|text| Response::chat().text(text).cut())).await;
    let route = server.route().settings(|settings| settings.retry.max_retries = 1);
    let client = Client::builder().route(route).settings(quick_retry).build().unwrap();
    assert_eq!(client.complete(ask()).await.unwrap_err().partial().text(), "two");
}

#[tokio::test(start_paused = true)]
async fn a_provider_that_retries_is_not_retried_again() {
    let wrappers: [fn(Scripted) -> Arc<dyn Provider>; 3] = [
        |model| Arc::new(Retry::new(model, RetryPolicy::default())),
        |model| Arc::new(Fallback::new(Retry::new(model, RetryPolicy::default()))),
        |model| Arc::new(serving(model)),
    ];
    for wrap in wrappers {
        let model = Scripted::new(vec![Turn::new().fail(ErrorCode::Server, "busy"); 40]);
        failure(serving(wrap(model.clone())).stream(ask())).await;
        assert_eq!(model.requests().len(), 6);
    }
}
