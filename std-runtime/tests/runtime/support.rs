use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::{StreamExt, stream};
pub(crate) use tokenwire::testing::{Response, Scripted, Server, Turn};
pub(crate) use tokenwire::*;

pub(crate) const DELTA: &str = "data: {\"choices\":[{\"delta\":{\"content\":\"word \"}}]}\n\n";
pub(crate) const END: &str =
    "data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n";

pub(crate) fn ask() -> Request<'static> {
    Request::new("scripted/m").user("Hi")
}

/// A request that a cache takes.
pub(crate) fn exact() -> Request<'static> {
    ask().temperature(0.0)
}

pub(crate) async fn is_hit(client: &Client, call: impl Into<Call>) -> bool {
    soon(client.complete(call)).await.unwrap().origin.unwrap().cached
}

pub(crate) fn says(text: &str) -> Response {
    Response::chat().text(text).finish()
}

pub(crate) async fn serve(responses: impl IntoIterator<Item = Response>) -> Server {
    Server::start(responses).await.unwrap()
}

pub(crate) fn no_retry(settings: &mut Settings) {
    settings.retry.max_retries = 0;
}

pub(crate) fn quick_retry(settings: &mut Settings) {
    settings.retry.initial_delay = Duration::from_millis(1);
}

/// Turns a hang into a failure.
pub(crate) async fn soon<T>(work: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(30), work).await.expect("it hung")
}

/// Every chunk, a failure's `finish` among them, checked against the protocol.
pub(crate) async fn drain(mut stream: ChunkStream) -> (Vec<Chunk>, Option<Error>) {
    let (mut chunks, mut failure, mut checker) = (Vec::new(), None, ProtocolChecker::new());
    while let Some(item) = stream.next().await {
        let chunk = item.unwrap_or_else(|error| failure.insert(error).to_chunk());
        checker.check(&chunk).unwrap();
        chunks.push(chunk);
    }
    checker.end().unwrap();
    (chunks, failure)
}

pub(crate) async fn failure(stream: ChunkStream) -> Error {
    drain(stream).await.1.expect("the call succeeded")
}

pub(crate) fn deltas(chunks: &[Chunk]) -> String {
    let texts = chunks.iter().filter_map(|chunk| match chunk {
        Chunk::TextDelta { text, .. } => Some(text.as_str()),
        _ => None,
    });
    texts.collect()
}

pub(crate) async fn until_text(stream: &mut ChunkStream) {
    while !matches!(soon(stream.next()).await.unwrap().unwrap(), Chunk::TextDelta { .. }) {}
}

/// A transport with no socket: it keeps each request, and sends each piece after its wait in seconds.
#[derive(Clone, Default)]
pub(crate) struct Wire {
    pub(crate) requests: Arc<Mutex<Vec<Prepared>>>,
    pieces: Vec<(u64, &'static str)>,
}

impl Wire {
    pub(crate) fn new(pieces: impl IntoIterator<Item = (u64, &'static str)>) -> Self {
        Self { pieces: pieces.into_iter().collect(), ..Self::default() }
    }

    pub(crate) fn replying() -> Self {
        Self::new([(0, DELTA), (0, END)])
    }

    /// A client that sends everything here.
    pub(crate) fn client(&self, builder: ClientBuilder) -> Client {
        let wire = self.clone();
        builder.transport(|_| wire).build().unwrap()
    }

    pub(crate) fn last_header(&self, name: &str) -> Option<String> {
        let requests = self.requests.lock().unwrap();
        Some(requests.last().unwrap().headers.get(name)?.to_str().unwrap().into())
    }
}

impl Transport for Wire {
    fn send(&self, request: Prepared) -> Frames {
        self.requests.lock().unwrap().push(request);
        let body = stream::iter(self.pieces.clone()).then(|(wait, piece)| async move {
            tokio::time::sleep(Duration::from_secs(wait)).await;
            Frame::Data(piece.into())
        });
        stream::iter([Frame::Head(Head::new(200).into())]).chain(body).map(Ok).boxed()
    }
}

/// A builder with the route `scripted`, for a [`Wire`] to answer.
pub(crate) fn unplugged() -> ClientBuilder {
    let route = Route::new(adapters::OpenAiChat).name("scripted");
    Client::builder().route(route.base_url("http://localhost").credential(Credential::none()))
}

/// Everything that is traced on this thread while it lives.
pub(crate) struct Log {
    lines: tempfile::NamedTempFile,
    _guards: (tracing::subscriber::DefaultGuard, tracing::Dispatch),
}

impl Log {
    pub(crate) fn capture() -> Self {
        let lines = tempfile::NamedTempFile::new().unwrap();
        let subscriber = tracing_subscriber::fmt()
            .with_max_level(tracing::Level::TRACE)
            .with_span_events(tracing_subscriber::fmt::format::FmtSpan::CLOSE)
            .with_writer(Arc::new(lines.reopen().unwrap()));
        // With a single dispatcher, tracing lets another test's thread rule a call site out.
        let second = tracing::Dispatch::new(tracing_subscriber::registry());
        Self { lines, _guards: (tracing::subscriber::set_default(subscriber.finish()), second) }
    }

    pub(crate) fn text(&self) -> String {
        std::fs::read_to_string(self.lines.path()).unwrap()
    }
}
