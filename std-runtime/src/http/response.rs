//! A response under its clocks: the body of a success, or else an error.

use std::future::poll_fn;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use futures_util::StreamExt;

use super::{Frame, Frames, Head, Prepared, Secrets, clocks::Clocks, delay, refusal};
use crate::{Error, ErrorCode, Failure, Settings};

/// The status says nearly everything, so an error's body is not worth a longer wait.
const ERROR_BODY_WAIT: Duration = Duration::from_secs(2);

pub(super) struct Response {
    frames: Option<Frames>,
    pub(super) clocks: Clocks,
    pub(super) cached: bool,
    /// The head and the body so far, when the status is not a success.
    refused: Option<(Box<Head>, Vec<u8>)>,
    request_id: Option<String>,
    secrets: Secrets,
    keyless: Option<String>,
    added_path: Option<&'static str>,
    max_error_bytes: usize,
    max_message_chars: usize,
}

impl Response {
    pub(super) fn to(
        request: Prepared,
        settings: &Settings,
        send: impl FnOnce(Prepared) -> Frames,
    ) -> Self {
        Self {
            clocks: Clocks::start(settings.timeouts),
            cached: false,
            refused: None,
            request_id: None,
            secrets: request.secrets.clone(),
            keyless: request.keyless.clone(),
            added_path: request.added_path,
            max_error_bytes: settings.max_error_bytes,
            max_message_chars: settings.max_message_chars,
            frames: Some(send(request)),
        }
    }

    /// More of the body, or `None` at its end.
    #[inline]
    pub(super) fn poll_data(&mut self, cx: &mut Context<'_>) -> Poll<Result<Option<Bytes>, Error>> {
        loop {
            let ending = match ready!(self.poll_frame(cx)) {
                Ok(Some(Frame::Data(data))) => {
                    self.clocks.bytes_arrived();
                    let Some((_, body)) = &mut self.refused else {
                        return Poll::Ready(Ok(Some(data)));
                    };
                    body.extend(data.iter().take(self.max_error_bytes - body.len()));
                    if body.len() < self.max_error_bytes {
                        continue;
                    }
                    Ok(None)
                }
                Ok(Some(Frame::Head(head))) => {
                    self.note(head);
                    continue;
                }
                Ok(None) => Ok(None),
                Err(error) => Err(error),
            };
            self.frames = None;
            return Poll::Ready(match self.refused.take() {
                Some((head, body)) => Err(refusal::failure(&head, &body).into()),
                None => ending,
            });
        }
    }

    #[inline]
    fn poll_frame(&mut self, cx: &mut Context<'_>) -> Poll<Result<Option<Frame>, Error>> {
        let Some(frames) = &mut self.frames else { return Poll::Ready(Err(Error::aborted())) };
        self.clocks.check_total()?;
        match frames.as_mut().poll_next(cx) {
            Poll::Ready(frame) => Poll::Ready(frame.transpose()),
            Poll::Pending => self.clocks.poll(cx).map(Err),
        }
    }

    fn note(&mut self, head: Box<Head>) {
        self.cached = head.cached;
        self.request_id = head.request_id().map(|id| self.secrets.redact(id));
        if !head.is_success() {
            self.clocks.allow_only(ERROR_BODY_WAIT);
            self.refused = Some((head, Vec::new()));
        }
    }

    /// The whole body, up to `limit` bytes.
    pub(super) async fn read(mut self, limit: usize) -> Result<Vec<u8>, Error> {
        let mut body = Vec::new();
        loop {
            match poll_fn(|cx| self.poll_data(cx)).await {
                Ok(Some(data)) if body.len() + data.len() <= limit => body.extend_from_slice(&data),
                Ok(Some(_)) => {
                    let message = format!("the response is longer than {limit} bytes");
                    return Err(Error::new(ErrorCode::LimitExceeded, message));
                }
                Ok(None) => return Ok(body),
                Err(mut error) => {
                    self.finalize(error.failure_mut());
                    return Err(error);
                }
            }
        }
    }

    /// Hangs up. Later reads fail with `ABORTED`.
    pub(super) fn abort(&mut self) {
        (self.frames, self.refused) = (None, None);
    }

    /// Reads the last few bytes in the background, without which the connection cannot be reused.
    pub(super) fn release(&mut self) {
        if let Some(frames) = self.frames.take().filter(|_| !self.cached) {
            let rest = frames.take(16).for_each(|_| async {});
            tokio::spawn(tokio::time::timeout(Duration::from_millis(250), rest));
        }
    }

    /// Makes a failure fit to show: no secret, a bounded length, and what the headers add.
    pub(super) fn finalize(&self, failure: &mut Failure<'static>) {
        let mut message = self.secrets.redact(&failure.message);
        if let (ErrorCode::Auth, Some(why)) = (failure.code, &self.keyless) {
            message = format!("{message} ({why})");
        }
        if let (Some(404), Some(path)) = (failure.status, self.added_path) {
            // The URL itself is not quoted, since a mistyped one may hold a key.
            message += &format!(" (check the model, and the base URL, to which {path} is added)");
        }
        if failure.code.is_retryable() && failure.provider_retry_after_ms.is_none() {
            failure.provider_retry_after_ms = delay::in_words(&message);
        }
        failure.message = message.chars().take(self.max_message_chars).collect::<String>().into();
        let own_id = failure.request_id.as_ref().map(|id| self.secrets.redact(id));
        failure.request_id = self.request_id.clone().or(own_id).map(Into::into);
    }
}
