//! An HTTP server on loopback that follows a script.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::{fmt, io};

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::watch;
use tokio::task::{AbortHandle, JoinSet};

use super::response::{Response, Step};
use crate::{Client, ClientBuilder, Credential, Route, adapters::OpenAiChat, lock};

/// A scripted HTTP server on a free loopback port. Dropping it closes every connection.
pub struct Server {
    url: String,
    state: Arc<State>,
    task: AbortHandle,
}

struct State {
    script: Box<dyn Fn(&Received) -> Response + Send + Sync>,
    requests: Mutex<Vec<Received>>,
    accepted: AtomicUsize,
    sent: AtomicUsize,
    open: watch::Sender<usize>,
}

/// A request that the [`Server`] received.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Received {
    /// Such as `POST`.
    pub method: String,
    /// The path, with its query.
    pub path: String,
    /// The headers, with names in lower case.
    pub headers: Vec<(String, String)>,
    /// The body.
    pub body: Vec<u8>,
}

impl Received {
    /// The value of a header.
    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self.headers.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }

    /// The body as JSON, or `null` if it is not JSON.
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }
}

impl Server {
    /// Answers each request with the next of `responses`. The last one repeats.
    ///
    /// # Errors
    /// If no port can be bound.
    pub async fn start(responses: impl IntoIterator<Item = Response>) -> io::Result<Self> {
        let (responses, served) = (Vec::from_iter(responses), AtomicUsize::new(0));
        Self::with(move |_| {
            let next = responses.get(served.fetch_add(1, SeqCst)).or(responses.last());
            next.cloned().unwrap_or_else(|| Response::status(404))
        })
        .await
    }

    /// Answers each request with what `script` makes of it.
    ///
    /// # Errors
    /// If no port can be bound.
    pub async fn with(
        script: impl Fn(&Received) -> Response + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let socket = TcpSocket::new_v4()?;
        socket.bind(([127, 0, 0, 1], 0).into())?;
        let listener = socket.listen(8192)?;
        let url = format!("http://{}", listener.local_addr()?);
        let (requests, accepted, sent, open) = Default::default();
        let state = Arc::new(State { script: Box::new(script), requests, accepted, sent, open });
        let task = tokio::spawn(accept(listener, state.clone())).abort_handle();
        Ok(Self { url, state, task })
    }

    /// The base URL, such as `http://127.0.0.1:40123`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// A route named `scripted` to this server, in the `openai-chat` dialect and with no key.
    pub fn route(&self) -> Route {
        let route = Route::new(OpenAiChat).name("scripted");
        route.base_url(&self.url).credential(Credential::none())
    }

    /// A builder that has [`route`](Self::route).
    pub fn builder(&self) -> ClientBuilder {
        Client::builder().route(self.route())
    }

    /// A default client in which `scripted/MODEL` reaches this server.
    pub fn client(&self) -> Client {
        self.builder().build().expect("the scripted route is valid")
    }

    /// The requests so far, oldest first.
    pub fn requests(&self) -> Vec<Received> {
        lock(&self.state.requests).clone()
    }

    /// How many connections have been accepted.
    pub fn connections(&self) -> usize {
        self.state.accepted.load(SeqCst)
    }

    /// How many bytes of bodies the sockets have taken.
    pub fn bytes_sent(&self) -> usize {
        self.state.sent.load(SeqCst)
    }

    /// Waits until no connection is open.
    pub async fn closed(&self) {
        let _ = self.state.open.subscribe().wait_for(|&open| open == 0).await;
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("url", &self.url).finish_non_exhaustive()
    }
}

async fn accept(listener: TcpListener, state: Arc<State>) {
    let mut connections = JoinSet::new();
    while let Ok((socket, _)) = listener.accept().await {
        while connections.try_join_next().is_some() {}
        state.accepted.fetch_add(1, SeqCst);
        state.open.send_modify(|open| *open += 1);
        let state = state.clone();
        connections.spawn(async move {
            // An error only means that the client has left.
            let _ = serve(socket, &state).await;
            state.open.send_modify(|open| *open -= 1);
        });
    }
}

async fn serve(socket: TcpStream, state: &State) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let mut socket = BufReader::new(socket);
    loop {
        let request = receive(&mut socket).await?;
        let Response { status, headers, steps, .. } = (state.script)(&request);
        lock(&state.requests).push(request);
        for step in steps {
            match step {
                Step::Head => {
                    let lines = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n"));
                    let lines: String = lines.collect();
                    let head =
                        format!("HTTP/1.1 {status} \r\n{lines}transfer-encoding: chunked\r\n\r\n");
                    socket.write_all(head.as_bytes()).await?;
                }
                // An empty chunk would end the body.
                Step::Send(bytes) if bytes.is_empty() => {}
                Step::Send(bytes) => {
                    let size = format!("{:x}\r\n", bytes.len());
                    socket.write_all(&[size.as_bytes(), &bytes, b"\r\n"].concat()).await?;
                    state.sent.fetch_add(bytes.len(), SeqCst);
                }
                Step::Delay(duration) => {
                    if tokio::time::timeout(duration, socket.fill_buf()).await.is_ok() {
                        return Ok(());
                    }
                }
                Step::Cut => return Ok(()),
            }
        }
        socket.write_all(b"0\r\n\r\n").await?;
    }
}

async fn receive(socket: &mut BufReader<TcpStream>) -> io::Result<Received> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        if socket.read_until(b'\n', &mut head).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let mut headers = vec![httparse::EMPTY_HEADER; 64];
    let mut parsed = httparse::Request::new(&mut headers);
    parsed.parse(&head).map_err(io::Error::other)?;
    let own = |header: &httparse::Header<'_>| {
        (header.name.to_ascii_lowercase(), String::from_utf8_lossy(header.value).into_owned())
    };
    let mut request = Received {
        method: parsed.method.unwrap_or_default().into(),
        path: parsed.path.unwrap_or_default().into(),
        headers: parsed.headers.iter().map(own).collect(),
        body: Vec::new(),
    };
    let length = request.header("content-length").map_or(Ok(0), str::parse);
    socket.take(length.map_err(io::Error::other)?).read_to_end(&mut request.body).await?;
    Ok(request)
}
