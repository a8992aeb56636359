//! The `embedded-io-async` driver, over a connection that stalls before every read and write.

use std::future::poll_fn;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use embedded_io_async::{ErrorKind, ErrorType, Read, Write};
use tokenwire_core::adapters::OpenAiChat;
use tokenwire_core::driver::{Body, read_reply};
use tokenwire_core::{Adapter, Decoder, ErrorCode, Event, FinishReason, Request, ToolChoice};

const REPLY: &str = include_str!("../../fixtures/streams/openai-chat/max-tokens.sse");

/// Moves at most seven bytes at a time.
#[derive(Default)]
struct Connection {
    incoming: &'static [u8],
    outgoing: Vec<u8>,
    /// What comes after `incoming`, and of any write, in place of a clean end.
    error: Option<ErrorKind>,
}

async fn stall() {
    let mut polls = [Poll::Pending, Poll::Ready(())].into_iter();
    poll_fn(|_| polls.next().unwrap()).await;
}

impl ErrorType for Connection {
    type Error = ErrorKind;
}

impl Read for Connection {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        stall().await;
        let limit = buffer.len().min(7);
        match (self.incoming.read(&mut buffer[..limit]).await.unwrap(), self.error) {
            (0, Some(error)) => Err(error),
            (len, _) => Ok(len),
        }
    }
}

impl Write for Connection {
    async fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        stall().await;
        let len = bytes.len().min(7);
        self.outgoing.extend(&bytes[..len]);
        self.error.map_or(Ok(len), Err)
    }

    async fn flush(&mut self) -> Result<(), ErrorKind> {
        Ok(())
    }
}

/// Cancels `future` unless it ends within `polls`.
fn run<T>(polls: usize, future: impl Future<Output = T>) -> Option<T> {
    let (mut future, mut context) = (pin!(future), Context::from_waker(Waker::noop()));
    (0..polls).find_map(|_| match future.as_mut().poll(&mut context) {
        Poll::Ready(output) => Some(output),
        Poll::Pending => None,
    })
}

/// Reads a reply, cancelling and starting again after each `polls`.
fn receive(
    incoming: &'static str,
    error: Option<ErrorKind>,
    polls: usize,
) -> (String, FinishReason<'static>, Result<(), ErrorKind>) {
    let mut connection = Connection { incoming: incoming.as_bytes(), error, outgoing: Vec::new() };
    let mut scratch = [0; 1024];
    let mut decoder = Decoder::with_scratch(OpenAiChat.dialect(), &mut scratch);
    let (mut text, mut finish) = (String::new(), None);
    let mut sink = |event: Event<'_>| match event {
        Event::TextDelta { text: delta, .. } => text.push_str(delta),
        Event::Finish(reason) => finish = Some(reason.into_owned()),
        _ => {}
    };
    let attempt =
        |_| run(polls, read_reply(&mut decoder, &mut connection, &mut [0; 64], &mut sink));
    let result = (0..REPLY.len()).find_map(attempt).expect("the reply ends");
    (text, finish.unwrap(), result)
}

fn reply_before(marker: &str) -> &'static str {
    &REPLY[..REPLY.find(marker).unwrap()]
}

#[test]
fn the_body_is_the_same_through_any_window() {
    fn sent<const N: usize>(body: &Body<'_>) -> Vec<u8> {
        let mut connection = Connection::default();
        assert_eq!(run(usize::MAX, body.write(&mut connection, &mut [0; N])), Some(Ok(())));
        connection.outgoing
    }
    let adapter = OpenAiChat;
    for padding in 0..16 {
        let request = Request::new("smol").system("\"Zürich\"\n").user("x".repeat(100 + padding));
        let body = Body::new(&adapter, &request).unwrap();
        let whole = adapter.encode_to_vec(&request).unwrap();
        assert_eq!(body.content_length(), whole.len());
        assert_eq!([sent::<1>(&body), sent::<16>(&body), sent::<4096>(&body)], [&whole[..]; 3]);
    }
}

#[test]
fn a_refused_request_has_no_body() {
    let request = Request::new("smol").user("Hello").tool_choice(ToolChoice::Required);
    let failure = Body::new(&OpenAiChat, &request).unwrap_err();
    assert_eq!(failure.code, ErrorCode::InvalidRequest);
}

#[test]
fn a_failed_write_is_returned() {
    let (adapter, request) = (OpenAiChat, Request::new("smol").user("Hello"));
    let mut connection = Connection { error: Some(ErrorKind::BrokenPipe), ..Default::default() };
    let body = Body::new(&adapter, &request).unwrap();
    let result = run(usize::MAX, body.write(&mut connection, &mut [0; 16]));
    assert_eq!(result, Some(Err(ErrorKind::BrokenPipe)));
}

#[test]
fn cancelling_between_reads_loses_nothing() {
    for polls in [2, 3, 10, usize::MAX] {
        let expected = ("The capital of".into(), FinishReason::MaxTokens, Ok(()));
        assert_eq!(receive(REPLY, None, polls), expected);
    }
}

#[test]
fn a_cut_reply_keeps_its_text_and_says_how_it_was_cut() {
    let reset = ErrorKind::ConnectionReset;
    for (error, code) in [(None, ErrorCode::StreamClosed), (Some(reset), ErrorCode::Transport)] {
        let (text, finish, result) = receive(reply_before(" of"), error, usize::MAX);
        assert_eq!(text, "The capital");
        assert_eq!((finish.failure().unwrap().code, result.err()), (code, error));
    }
}

#[test]
fn a_reset_after_the_finish_reason_is_no_failure() {
    let received = receive(reply_before("data: [DONE]"), Some(ErrorKind::ConnectionReset), 2);
    assert_eq!(received, ("The capital of".into(), FinishReason::MaxTokens, Ok(())));
}
