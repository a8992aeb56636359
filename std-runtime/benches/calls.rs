//! What a whole call costs around its stream: a new client, a cache hit, a step of an agent.
//!
//! No socket is used, but Redis's. That row runs if `TOKENWIRE_TEST_REDIS` is set, as by `.ci/valkey`.

use std::hint::black_box;

use bytes::Bytes;
use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use futures_util::{StreamExt, stream};
use tokenwire::{
    Agent, Cache, Client, ClientBuilder, Credential, Frame, Frames, Head, Message, Prepared,
    Request, Route, Tools, Transport, adapters,
};
use tokio::runtime::{Builder, Runtime};

/// Answers every request with this many deltas, in one read.
struct Canned(Bytes);

impl Canned {
    fn builder(deltas: usize) -> ClientBuilder {
        let event = |choice: &str| format!("data: {{\"choices\":[{choice}]}}\n\n");
        let delta = |nth| event(&format!(r#"{{"delta":{{"content":" word{nth}"}}}}"#));
        let end = event(r#"{"delta":{},"finish_reason":"stop"}"#) + "data: [DONE]\n\n";
        let body = Bytes::from(String::from_iter((0..deltas).map(delta)) + &end);
        let route = Route::new(adapters::OpenAiChat).name("canned").base_url("http://localhost");
        Client::builder().route(route.credential(Credential::none())).transport(|_| Self(body))
    }
}

impl Transport for Canned {
    fn send(&self, request: Prepared) -> Frames {
        black_box(request);
        let frames = [Frame::Head(Head::new(200).into()), Frame::Data(self.0.clone())];
        stream::iter(frames).map(Ok).boxed()
    }
}

fn runtime() -> Runtime {
    Builder::new_current_thread().enable_all().build().expect("a runtime")
}

fn new_client(criterion: &mut Criterion) {
    criterion.bench_function("new client", |bencher| {
        bencher.iter(|| Client::builder().build().expect("a client"));
    });
}

fn cache_hit(criterion: &mut Criterion) {
    let (runtime, directory) = (runtime(), tempfile::tempdir().expect("a folder"));
    let redis = std::env::var("TOKENWIRE_TEST_REDIS").ok();
    let stores = [
        Some(("memory", Cache::memory(64 << 20))),
        Some(("disk", Cache::disk(directory.path(), 64 << 20))),
        redis.map(|url| ("redis", Cache::redis(&url).expect("a Redis URL"))),
    ];
    let mut group = criterion.benchmark_group("cache hit");
    for (store, cache) in stores.into_iter().flatten() {
        for deltas in [20, 5000] {
            let client = Canned::builder(deltas).cache(cache.clone()).build().expect("a client");
            let request = Request::new("canned/model").user(deltas.to_string()).temperature(0.0);
            let is_hit = || {
                let reply = runtime.block_on(client.complete(request.clone())).expect("a reply");
                reply.origin.is_some_and(|origin| origin.cached)
            };
            is_hit();
            let id = BenchmarkId::new(store, format!("{deltas} deltas"));
            group.bench_function(id, |bencher| bencher.iter(|| assert!(is_hit())));
        }
    }
}

fn agent_step(criterion: &mut Criterion) {
    let runtime = runtime();
    let agent = Agent::new(Canned::builder(20).build().expect("a client"), Tools::new());
    let text = "A sentence of \"ordinary\" length, with an escape or two.\n".repeat(8);
    let mut group = criterion.benchmark_group("agent step");
    for count in [1, 401, 4001] {
        let speakers = [Message::user, Message::assistant].into_iter().cycle();
        let history = Vec::from_iter(speakers.take(count).map(|speak| speak(text.clone())));
        let request = Request::new("canned/model").messages(history);
        group.bench_function(format!("{count} messages"), |bencher| {
            bencher.iter(|| runtime.block_on(agent.run(request.clone()).reply()).expect("a reply"));
        });
    }
}

criterion_group!(benches, new_client, cache_hit, agent_step);
criterion_main!(benches);
