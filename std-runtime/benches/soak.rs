//! 5,000 concurrent streams, a fifth of them cut, stalled or refused.
//!
//! It fails on lost or repeated text, a leaked task or socket, or an open stream that holds over
//! 16 KB more than its content and bare reqwest. It needs 12,000 file descriptors (`ulimit -n`).

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use tokenwire::testing::{Response, Server};
use tokenwire::{Chunk, Client, ErrorCode, Request, reqwest};
use tokio::runtime::{Builder, Runtime};

const STREAMS: usize = 5000;
const WORDS: usize = 200;

fn words(stream: usize, count: usize) -> impl Iterator<Item = String> {
    (0..count).map(move |word| format!("{stream}.{word} "))
}

fn speaking(stream: usize, count: usize) -> Response {
    words(stream, count).fold(Response::chat(), |script, word| script.text(&word))
}

fn ask(stream: usize) -> Request<'static> {
    Request::new(format!("scripted/{stream}")).user("Count")
}

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    Cut,
    Stall,
    RefusedOnce,
}

fn fault(stream: usize) -> Fault {
    let faults = [Fault::Cut, Fault::Stall, Fault::RefusedOnce];
    if stream.is_multiple_of(5) { faults[stream / 5 % 3] } else { Fault::None }
}

fn main() {
    let runtime = || Builder::new_multi_thread().enable_all().build().expect("a runtime");
    let servers = runtime();
    faults(&servers, &runtime());
    memory(&servers);
}

fn faults(servers: &Runtime, clients: &Runtime) {
    let refused = Mutex::new(HashSet::new());
    let server = servers.block_on(Server::with(move |request| {
        let stream =
            request.json()["model"].as_str().and_then(|n| n.parse().ok()).expect("a number");
        let half = speaking(stream, WORDS / 2);
        match fault(stream) {
            Fault::RefusedOnce if refused.lock().unwrap().insert(stream) => Response::status(503),
            Fault::Cut => half.cut(),
            Fault::Stall => half.stall(),
            _ => words(stream, WORDS).skip(WORDS / 2).fold(half, |s, w| s.text(&w)).finish(),
        }
    }));
    let server = server.expect("a server");
    let builder = server.builder().settings(|settings| {
        settings.timeouts.first_byte = Some(Duration::from_secs(120));
        settings.timeouts.connect = Duration::from_secs(120);
        settings.timeouts.idle = Duration::from_secs(20);
    });
    let (client, started) = (builder.build().expect("a client"), Instant::now());
    clients.block_on(async {
        // No stream goes past its first chunk until all are open.
        let all_open = std::sync::Arc::new(tokio::sync::Barrier::new(STREAMS));
        let calls = (0..STREAMS).map(|n| {
            let (mut stream, all_open) = (client.stream(ask(n)), all_open.clone());
            tokio::spawn(async move {
                stream.next().await;
                all_open.wait().await;
                let mut text = String::new();
                while let Some(Ok(chunk)) = stream.next().await {
                    if let Chunk::TextDelta { text: delta, .. } = chunk {
                        text += &delta;
                    }
                }
                let expected = match fault(n) {
                    Fault::Cut => (WORDS / 2, Some(ErrorCode::StreamClosed)),
                    Fault::Stall => (WORDS / 2, Some(ErrorCode::Timeout)),
                    _ => (WORDS, None),
                };
                assert_eq!(stream.reply().await.err().map(|error| error.code()), expected.1);
                assert_eq!(text, words(n, expected.0).collect::<String>());
            })
        });
        join_all(calls).await.into_iter().for_each(|call| call.expect("a stream was wrong"));
        drop(client);
        let settled = tokio::time::timeout(Duration::from_secs(10), async {
            server.closed().await;
            while clients.metrics().num_alive_tasks() > 0 {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        });
        settled.await.expect("a socket or a task leaked");
    });
    let (requests, took) = (server.requests().len(), started.elapsed());
    assert_eq!(
        requests,
        STREAMS + (0..STREAMS).filter(|&n| fault(n) == Fault::RefusedOnce).count()
    );
    println!(
        "{STREAMS} streams, {requests} requests, {took:.1?}: no text lost or repeated, no leak"
    );
}

/// Heap bytes for each of the streams that `open` leaves waiting for more.
fn held<T>(open: impl AsyncFn(usize) -> T) -> i64 {
    let runtime = Builder::new_current_thread().enable_all().build().expect("a runtime");
    let mut streams = Vec::new();
    let counted = allocation_counter::measure(|| {
        streams = runtime.block_on(join_all((0..STREAMS).map(|n| open(n))));
    });
    counted.bytes_current / STREAMS as i64
}

fn memory(servers: &Runtime) {
    let script = speaking(0, WORDS).send(": end\n\n").stall();
    let server = servers.block_on(Server::start([script])).expect("a server");
    let http = reqwest::Client::builder().no_proxy().build().expect("a client");
    let bare = held(async |_| {
        let mut response = http.post(server.url()).send().await.expect("a response");
        while !response.chunk().await.expect("a body").expect("more").ends_with(b"end\n\n") {}
        response
    });
    servers.block_on(server.closed());
    let client: Client = server.client();
    let ours = held(async |n| {
        let mut stream = client.stream(ask(n));
        for _ in 0..=WORDS {
            stream.next().await.expect("a chunk").expect("no failure");
        }
        stream
    });
    let content = words(0, WORDS).map(|word| word.len() as i64).sum::<i64>();
    let beyond = ours - bare - content;
    println!(
        "an open stream: {ours} B; bare reqwest {bare} B, content {content} B, beyond {beyond} B"
    );
    assert!(beyond <= 16_000);
}
