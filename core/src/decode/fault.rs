//! The failures that the decoder itself finds.

use crate::ErrorCode::{self, *};

/// A failure's code and message.
#[derive(Debug)]
pub struct Fault(pub(super) ErrorCode, pub(super) &'static str);

pub(super) type Result<T = ()> = core::result::Result<T, &'static Fault>;

pub(super) const CUT: &Fault = &Fault(StreamClosed, "the stream ended before the reply did");
pub(super) const EMPTY: &Fault = &Fault(EmptyResponse, "the reply has no content");

pub(super) const BAD_JSON: &Fault = &Fault(MalformedResponse, "an event is not valid JSON");
pub(super) const BAD_UTF8: &Fault = &Fault(MalformedResponse, "an event is not valid UTF-8");
pub(super) const HTML: &Fault = &Fault(MalformedResponse, "the body is HTML, not a reply");
pub(super) const GZIP: &Fault = &Fault(MalformedResponse, "the body is compressed with gzip");
pub(super) const UTF16: &Fault = &Fault(MalformedResponse, "the body is UTF-16, not UTF-8");
pub(super) const FOREIGN: &Fault = &Fault(MalformedResponse, "the body is not in this dialect");

pub(super) const LARGE_EVENT: &Fault = &Fault(LimitExceeded, "an event is over the size limit");
pub(super) const LARGE_REPLY: &Fault = &Fault(LimitExceeded, "the reply is over the size limit");
pub(super) const LARGE_VALUE: &Fault = &Fault(LimitExceeded, "a value does not fit the scratch");
pub(super) const DEEP: &Fault = &Fault(LimitExceeded, "an event is nested over the limit");
pub(super) const MANY_BLOCKS: &Fault = &Fault(LimitExceeded, "the reply has too many blocks");
pub(super) const MANY_OPEN: &Fault = &Fault(LimitExceeded, "too many blocks are open at once");
pub(super) const MANY_VALUES: &Fault = &Fault(LimitExceeded, "an event has too many values");
