//! Notes what a client sends and receives.

use std::sync::{Arc, Mutex};
use std::{fmt, io, path::Path};

use base64::{Engine, engine::general_purpose::STANDARD};
use futures_util::StreamExt;

use super::{Body, Exchange, File, Sent, VERSION};
use crate::{ClientBuilder, Failure, Frame, Frames, Head, Prepared, Transport, lock, stored};

/// The response headers that change what a client does. The rest may name the user's account.
const KEPT_HEADERS: [&str; 4] =
    ["content-type", "retry-after", "retry-after-ms", "x-amzn-errortype"];

/// Notes a client's HTTP exchanges, to be [saved](Self::save) as a [`Recording`](super::Recording).
#[derive(Clone, Debug, Default)]
pub struct Recorder(Arc<Mutex<Vec<Capture>>>);

struct Capture {
    request: Prepared,
    head: Option<Box<Head>>,
    body: Vec<u8>,
    failure: Option<Failure<'static>>,
}

impl Recorder {
    /// A recorder with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Records what the client sends and receives.
    pub fn attach(&self, builder: ClientBuilder) -> ClientBuilder {
        let recorder = self.clone();
        builder.transport(|inner| Tap { recorder, inner })
    }

    /// Writes the exchanges so far as JSON: prompts and replies, but no host, query string or
    /// request header, and no key that a provider echoed.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        let exchanges = lock(&self.0).iter().map(Capture::redacted).collect();
        stored::save(VERSION, path.as_ref(), &File { exchanges })
    }
}

struct Tap {
    recorder: Recorder,
    inner: Arc<dyn Transport>,
}

impl Transport for Tap {
    fn send(&self, request: Prepared) -> Frames {
        let captures = self.recorder.0.clone();
        let capture = Capture { request: request.clone(), head: None, body: vec![], failure: None };
        let position = {
            let mut captures = lock(&captures);
            captures.push(capture);
            captures.len() - 1
        };
        Box::pin(self.inner.send(request).inspect(move |frame| {
            let capture = &mut lock(&captures)[position];
            match frame {
                Ok(Frame::Head(head)) => capture.head = Some(head.clone()),
                Ok(Frame::Data(data)) => capture.body.extend_from_slice(data),
                Err(error) => capture.failure = Some(error.failure().clone()),
            }
        }))
    }
}

impl Capture {
    /// A body is redacted whole, since a read may end inside a key.
    fn redacted(&self) -> Exchange {
        // Blanking a placeholder out of a prompt or a reply would change what is replayed.
        let keys = self.request.secrets.without_placeholders();
        let succeeded = self.head.as_ref().is_some_and(|head| head.is_success());
        let echoed = if succeeded { &keys } else { &self.request.secrets };
        let redact = |text: &str| echoed.redact(text);
        let mut bytes = Vec::new();
        for run in self.body.utf8_chunks() {
            bytes.extend(redact(run.valid()).bytes().chain(run.invalid().iter().copied()));
        }
        let body = match str::from_utf8(&bytes) {
            Ok(text) => Body::Lines(text.split_inclusive('\n').map(Into::into).collect()),
            Err(_) => Body::Base64(STANDARD.encode(bytes)),
        };
        let header =
            |name: &str| Some((name.to_owned(), redact(self.head.as_ref()?.header(name)?)));
        Exchange {
            sent: Sent::of(&self.request, |text| keys.redact(text)),
            status: self.head.as_ref().map(|head| head.status),
            headers: KEPT_HEADERS.into_iter().filter_map(header).collect(),
            body,
            failure: self.failure.as_ref().map(|failure| failure.code),
        }
    }
}

impl fmt::Debug for Capture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.request.fmt(f)
    }
}
