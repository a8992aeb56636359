//! Real exchanges, kept without their credentials and played back offline.

use std::sync::{Arc, Mutex};
use std::{fmt, io, path::Path};

use base64::{Engine, engine::general_purpose::STANDARD};
use futures_util::{StreamExt, stream};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    ClientBuilder, Credential, Error, ErrorCode, Failure, Frame, Frames, Head, Prepared, Transport,
    lock, stored,
};

const VERSION: u32 = 1;

/// The response headers that change what a client does. The rest may name the user's account.
const KEPT_HEADERS: [&str; 4] =
    ["content-type", "retry-after", "retry-after-ms", "x-amzn-errortype"];

/// Notes a client's HTTP exchanges, to be [saved](Self::save) as a [`Recording`].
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
        let redact = |text: &str| self.request.redact(text);
        let mut bytes = Vec::new();
        for run in self.body.utf8_chunks() {
            bytes.extend(redact(run.valid()).bytes().chain(run.invalid().iter().copied()));
        }
        let body = match str::from_utf8(&bytes) {
            Ok(text) => Body::Lines(text.split_inclusive('\n').map(Into::into).collect()),
            Err(_) => Body::Base64(STANDARD.encode(bytes)),
        };
        let header = |name: &str| {
            let value = self.head.as_ref()?.headers.get(name)?.to_str().ok()?;
            Some((name.to_owned(), redact(value)))
        };
        Exchange {
            sent: Sent::of(&self.request, redact),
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

#[derive(Serialize, Deserialize)]
struct File {
    exchanges: Vec<Exchange>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Exchange {
    sent: Sent,
    /// `None` if no response came.
    status: Option<u16>,
    headers: std::collections::BTreeMap<String, String>,
    body: Body,
    /// How the connection broke, if it did.
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<ErrorCode>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Sent {
    path: String,
    /// Null for a request with no body.
    body: Value,
}

impl Sent {
    fn of(request: &Prepared, redact: impl Fn(&str) -> String) -> Self {
        let body = redact(&String::from_utf8_lossy(&request.body));
        let unparsed = |_| if body.is_empty() { Value::Null } else { body.as_str().into() };
        let body = serde_json::from_str(&body).unwrap_or_else(unparsed);
        Self { path: redact(request.url.path()), body }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Body {
    Lines(Vec<String>),
    Base64(String),
}

/// Exchanges that a [`Recorder`] saved. Their bytes go through the real decoder again.
#[derive(Clone, Debug)]
pub struct Recording(Vec<Exchange>);

impl Recording {
    /// Reads a recording.
    ///
    /// # Errors
    /// If the file cannot be read, is not a recording, or is of a later version.
    pub fn load(path: impl AsRef<Path>) -> io::Result<Self> {
        stored::load(VERSION, path.as_ref()).map(|File { exchanges }| Self(exchanges))
    }

    /// Answers the builder's routes from the recording, with no key and no network.
    ///
    /// Each exchange answers once, the first request that has its path and its JSON body. Any other
    /// request fails with `INVALID_REQUEST`, which names the first difference.
    pub fn replay(self, builder: ClientBuilder) -> ClientBuilder {
        let routes =
            builder.routes().map(|(_, route)| route.clone().credential(Credential::none()));
        let builder = Vec::from_iter(routes).into_iter().fold(builder, ClientBuilder::route);
        builder.transport(|_| Player(Mutex::new(self.0)))
    }
}

struct Player(Mutex<Vec<Exchange>>);

impl Player {
    fn frames(&self, request: &Prepared) -> Result<Vec<Result<Frame, Error>>, Error> {
        let (sent, mut unused) = (Sent::of(request, str::to_owned), lock(&self.0));
        let Some(position) = unused.iter().position(|exchange| exchange.sent == sent) else {
            let why = match unused.first().map(|next| &next.sent) {
                None => "every exchange has been used".into(),
                Some(next) if next.path != sent.path => format!("the next is to {}", next.path),
                Some(next) => {
                    format!("the next differs at body{}", difference(&next.body, &sent.body))
                }
            };
            return Err(Error::invalid(format!("the request is not in the recording: {why}")));
        };
        let Exchange { status, headers, body, failure, .. } = unused.remove(position);
        let broke = |code| Error::new(code, "the recorded exchange broke off here");
        let status = status.ok_or_else(|| broke(failure.unwrap_or(ErrorCode::Timeout)))?;
        let damaged =
            |error: &dyn fmt::Display| Error::invalid(format!("damaged recording: {error}"));
        let mut head = Head::new(status);
        for (name, value) in headers {
            let name = reqwest::header::HeaderName::try_from(name).map_err(|e| damaged(&e))?;
            head.headers.insert(name, value.parse().map_err(|e| damaged(&e))?);
        }
        let body = match body {
            Body::Lines(lines) => lines.concat().into_bytes(),
            Body::Base64(text) => STANDARD.decode(text).map_err(|error| damaged(&error))?,
        };
        let frames = [Frame::Head(head.into()), Frame::Data(body.into())].map(Ok);
        Ok(frames.into_iter().chain(failure.map(broke).map(Err)).collect())
    }
}

impl Transport for Player {
    fn send(&self, request: Prepared) -> Frames {
        Box::pin(stream::iter(self.frames(&request).unwrap_or_else(|error| vec![Err(error)])))
    }
}

/// The path to the first place where two values differ, such as `.messages[2].content`.
fn difference(old: &Value, new: &Value) -> String {
    let inner = match (old, new) {
        (Value::Object(a), Value::Object(b)) => {
            let key = a.keys().chain(b.keys()).find(|&key| a.get(key) != b.get(key));
            key.map(|key| format!(".{key}{}", difference(&old[key], &new[key])))
        }
        (Value::Array(a), Value::Array(b)) => {
            let at = (0..a.len().max(b.len())).find(|&at| a.get(at) != b.get(at));
            at.map(|at| format!("[{at}]{}", difference(&old[at], &new[at])))
        }
        _ => None,
    };
    inner.unwrap_or_default()
}
