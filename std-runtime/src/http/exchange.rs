//! The seam between preparing a request and sending it.

use std::{fmt, pin::Pin};

use bytes::Bytes;
use futures_util::Stream;
use reqwest::{Method, Url, header::HeaderMap};

use super::Secrets;
use crate::Error;

/// Sends prepared requests. Wrap the client's own to record, replay or sign them.
pub trait Transport: Send + Sync + 'static {
    /// Sends `request` when the result is first polled. Dropping the result hangs up.
    fn send(&self, request: Prepared) -> Frames;
}

/// A response of any status: one [`Frame::Head`], and then its body.
pub type Frames = Pin<Box<dyn Stream<Item = Result<Frame, Error>> + Send>>;

/// A part of a response.
#[derive(Clone, Debug)]
pub enum Frame {
    /// The status and the headers.
    Head(Box<Head>),
    /// More of the body.
    Data(Bytes),
}

/// A response's status and headers.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Head {
    /// The HTTP status.
    pub status: u16,
    /// The headers.
    pub headers: HeaderMap,
    /// No request was made for this response.
    pub cached: bool,
}

impl Head {
    /// A live response with no headers.
    pub fn new(status: u16) -> Self {
        Self { status, headers: HeaderMap::new(), cached: false }
    }

    pub(crate) fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        Some(self.headers.get(name)?.to_str().ok()?.trim())
    }

    pub(super) fn request_id(&self) -> Option<&str> {
        ["x-request-id", "request-id", "x-amzn-requestid", "apim-request-id", "x-kong-request-id"]
            .iter()
            .find_map(|name| self.header(name).filter(|id| (1..=256).contains(&id.len())))
    }
}

/// An HTTP request, with its credentials, ready to send.
#[derive(Clone)]
#[non_exhaustive]
pub struct Prepared {
    /// `POST`, or `GET` to list models.
    pub method: Method,
    /// Where it goes.
    pub url: Url,
    /// The headers. Those that may hold a secret are marked sensitive.
    pub headers: HeaderMap,
    /// The exact body.
    pub body: Bytes,
    pub(crate) secrets: Secrets,
    /// Why no key is sent, to explain a refusal.
    pub(super) keyless: Option<String>,
    /// What was added to a base URL that the user gave, to explain a 404.
    pub(super) added_path: Option<&'static str>,
}

impl Prepared {
    /// `text` with this request's credentials blanked out.
    pub fn redact(&self, text: &str) -> String {
        self.secrets.redact(text)
    }
}

impl fmt::Debug for Prepared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Prepared");
        fields.field("host", &self.url.host_str()).field("path", &self.url.path());
        fields.field("headers", &self.headers).finish_non_exhaustive()
    }
}
