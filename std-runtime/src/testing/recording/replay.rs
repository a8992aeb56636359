//! Answers a client from a recording.

use std::{fmt, io, path::Path, sync::Mutex};

use base64::{Engine, engine::general_purpose::STANDARD};
use futures_util::stream;
use serde_json::Value;

use super::{Body, Exchange, File, Sent, VERSION};
use crate::{
    ClientBuilder, Error, ErrorCode, Frame, Frames, Head, Prepared, Transport, lock, stored,
};

/// Exchanges that a [`Recorder`](super::Recorder) saved. Their bytes go through the real decoder again.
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
        let routes = builder.routes().map(|(_, route)| route.clone().without_secrets());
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
