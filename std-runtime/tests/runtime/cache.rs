use std::{io, time::Duration};

use crate::support::*;

fn memory() -> Cache {
    Cache::memory(1 << 20)
}

fn cached(server: &Server) -> Client {
    server.builder().settings(no_retry).cache(memory()).build().unwrap()
}

#[tokio::test]
async fn a_hit_gives_the_same_chunks_and_is_marked() {
    let script = Response::chat().reasoning("hm").text("a").text("b").tool_call("c", "f", "{}");
    let server = serve([script.usage(1, 2).finish()]).await;
    let client = cached(&server);
    let (mut live, _) = drain(client.stream(exact())).await;
    let Some(Chunk::Finish { origin: Some(origin), .. }) = live.last_mut() else { panic!() };
    assert!(!std::mem::replace(&mut origin.cached, true));
    assert_eq!(drain(client.stream(exact())).await.0, live);
    assert_eq!(server.requests().len(), 1);
}

#[tokio::test]
async fn only_deterministic_requests_are_cached_unless_asked() {
    let raw = |fields: serde_json::Value| exact().extra("scripted", fields);
    for (call, hits) in [
        (Call::new(ask()), false),
        (Call::new(ask().temperature(0.7)), false),
        (Call::new(ask()).cached(true), true),
        (Call::new(exact()).cached(false), false),
        (Call::new(raw(serde_json::json!({ "temperature": null }))), false),
        (Call::new(raw(serde_json::json!({ "seed": 1 }))), true),
    ] {
        let client = Wire::replying().client(unplugged().cache(memory()));
        assert_eq!(
            (is_hit(&client, call.clone()).await, is_hit(&client, call).await),
            (false, hits)
        );
    }
}

#[tokio::test]
async fn the_key_covers_url_credential_headers_and_body() {
    let cache = memory();
    let base = || unplugged().get_route("scripted").unwrap();
    let client =
        |route| Wire::replying().client(Client::builder().route(route).cache(cache.clone()));
    for route in [
        base(),
        base().base_url("http://localhost/v2"),
        base().credential(Credential::key("first-key")),
        base().credential(Credential::key("second-key")),
        base().header("x-beta", "on"),
        base().extra(serde_json::json!({ "seed": 1 })),
    ] {
        assert!(!is_hit(&client(route), exact()).await);
    }
    assert!(!is_hit(&client(base()), exact().user("More")).await);
    assert!(is_hit(&client(base()), Call::new(exact()).trace_context("00-a-b-01", None)).await);
}

#[tokio::test]
async fn only_a_complete_success_is_stored() {
    let reason = END.split_inclusive("\n\n").next().unwrap();
    let flawed = [
        Response::status(500),
        Response::chat().text("a"),
        Response::chat().finish(),
        Response::chat().text("a").event(serde_json::json!({ "error": { "message": "no" } })),
        Response::chat().text("a").send(reason).cut(),
    ];
    for response in flawed {
        let server = serve([response, says("good")]).await;
        let client = cached(&server);
        drain(client.stream(exact())).await;
        assert_eq!(client.complete(exact()).await.unwrap().text(), "good");
    }
}

#[tokio::test]
async fn identical_calls_share_one_request_each_at_its_own_pace() {
    let script = Response::chat().text("a").delay(Duration::from_millis(20)).text("b");
    let server = serve([script.finish()]).await;
    let client = cached(&server);
    let mut slow = client.stream(exact());
    until_text(&mut slow).await;
    let others: Vec<_> = (0..20).map(|_| tokio::spawn(client.stream(exact()).reply())).collect();
    for other in others {
        let reply = soon(other).await.unwrap().unwrap();
        assert_eq!((reply.text().as_str(), reply.origin.unwrap().cached), ("ab", true));
    }
    assert_eq!((slow.reply().await.unwrap().text(), server.requests().len()), ("ab".into(), 1));
}

#[tokio::test(start_paused = true)]
async fn a_shared_request_outlives_the_call_that_began_it() {
    let wire = Wire::new([(1, DELTA), (1, DELTA), (1, END)]);
    let client = wire.client(unplugged().cache(memory()));
    let (mut first, mut second) = (client.stream(exact()), client.stream(exact()));
    tokio::join!(until_text(&mut first), until_text(&mut second));
    first.abort();
    assert_eq!(first.reply().await.unwrap_err().code(), ErrorCode::Aborted);
    assert_eq!(second.reply().await.unwrap().text(), "word word ");
    assert!(is_hit(&client, exact()).await);
    assert_eq!(wire.requests.lock().unwrap().len(), 1);
}

#[tokio::test]
async fn a_shared_request_is_closed_when_its_last_reader_leaves() {
    let server = serve([Response::chat().text("a").stall(), says("b")]).await;
    let client = cached(&server);
    let mut readers = [client.stream(exact()), client.stream(exact())];
    for reader in &mut readers {
        until_text(reader).await;
    }
    assert_eq!(server.requests().len(), 1);
    drop(readers);
    soon(server.closed()).await;
    assert_eq!(client.complete(exact()).await.unwrap().text(), "b");
}

#[tokio::test]
async fn a_retry_does_not_rejoin_the_request_that_failed() {
    let server = serve([Response::status(503), says("up")]).await;
    let client = server.builder().settings(quick_retry).cache(memory()).build().unwrap();
    let (a, b) = tokio::join!(client.complete(exact()), client.complete(exact()));
    assert_eq!((a.unwrap().text(), b.unwrap().text()), ("up".into(), "up".into()));
    assert_eq!(server.requests().len(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_response_too_large_to_store_still_reaches_every_reader() {
    let wire = Wire::new([(1, DELTA); 50].into_iter().chain([(0, END)]));
    let client = wire.client(unplugged().cache(memory().max_entry_bytes(200)));
    let (mut slow, fast) = (client.stream(exact()), client.stream(exact()));
    until_text(&mut slow).await;
    assert_eq!(fast.reply().await.unwrap().text(), "word ".repeat(50));
    assert_eq!(slow.reply().await.unwrap().text(), "word ".repeat(50));
    assert!(!client.complete(exact()).await.unwrap().origin.unwrap().cached);
}

struct Hung;

impl Store for Hung {
    fn get<'a>(&'a self, _: &'a str) -> BoxFuture<'a, io::Result<Option<bytes::Bytes>>> {
        Box::pin(std::future::pending())
    }

    fn put<'a>(
        &'a self,
        _: &'a str,
        _: bytes::Bytes,
        _: Duration,
    ) -> BoxFuture<'a, io::Result<()>> {
        Box::pin(std::future::pending())
    }
}

#[tokio::test(start_paused = true)]
async fn a_store_that_hangs_is_a_logged_miss() {
    let log = Log::capture();
    assert!(!is_hit(&Wire::replying().client(unplugged().cache(Cache::new(Hung))), exact()).await);
    assert!(log.text().contains("cannot read the response cache"));
}
