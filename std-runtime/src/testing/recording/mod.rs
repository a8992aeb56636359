//! Real exchanges, kept without their credentials and played back offline. This is their file.

mod record;
mod replay;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::{record::Recorder, replay::Recording};
use crate::{ErrorCode, Prepared};

const VERSION: u32 = 1;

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
