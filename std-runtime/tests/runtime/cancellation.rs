use std::assert_matches;
use std::time::Duration;

use crate::support::*;

#[tokio::test]
async fn a_token_hangs_up_without_a_poll_and_closes_open_blocks() {
    let server = serve([Response::chat().text("so far").stall()]).await;
    let token = CancellationToken::new();
    let mut stream = server.client().stream(ask()).cancel_on(token.clone());
    until_text(&mut stream).await;
    token.cancel();
    soon(server.closed()).await;
    assert_matches!(stream.next().await, Some(Ok(Chunk::BlockEnd { .. })));
    let error = stream.next().await.unwrap().unwrap_err();
    assert_matches!(error.partial().finish, Some(FinishReason::Aborted { .. }));
    assert_eq!(error.partial().text(), "so far");
    assert!(stream.next().await.is_none());
    assert_eq!(stream.reply().await.unwrap_err().code(), ErrorCode::Aborted);
}

#[tokio::test]
async fn a_call_is_cancelled_while_it_waits_for_headers_or_backs_off() {
    for response in
        [Response::nothing().stall(), Response::status(503).header("retry-after", "59").cut()]
    {
        let token = CancellationToken::new();
        let server = serve([response]).await;
        let call = tokio::spawn(failure(server.client().stream(ask()).cancel_on(token.clone())));
        while server.requests().is_empty() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        token.cancel();
        assert_eq!(soon(call).await.unwrap().code(), ErrorCode::Aborted);
        soon(server.closed()).await;
        assert_eq!(server.requests().len(), 1);
    }
}

#[tokio::test]
async fn a_call_that_is_cancelled_beforehand_sends_nothing() {
    let (wire, token) = (Wire::replying(), CancellationToken::new());
    token.cancel();
    let error = failure(wire.client(unplugged()).stream(ask()).cancel_on(token)).await;
    assert_eq!((error.code(), wire.requests.lock().unwrap().len()), (ErrorCode::Aborted, 0));
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_whole_call_still_gives_what_it_held() {
    let token = CancellationToken::new();
    let client = Wire::new([(1, DELTA); 99]).client(unplugged());
    let call =
        tokio::spawn(failure(client.stream(Call::new(ask()).whole()).cancel_on(token.clone())));
    tokio::time::sleep(Duration::from_millis(2500)).await;
    token.cancel();
    assert_eq!(call.await.unwrap().partial().text(), "word word ");
}

#[tokio::test]
async fn a_dropped_stream_leaves_no_task() {
    let model = Scripted::new([Turn::new().text("a").stall()]);
    let mut stream = model.stream(ask().into()).cancel_on(CancellationToken::new());
    until_text(&mut stream).await;
    let tasks = || tokio::runtime::Handle::current().metrics().num_alive_tasks();
    assert_eq!(tasks(), 1);
    drop(stream);
    tokio::task::yield_now().await;
    assert_eq!(tasks(), 0);
}

#[tokio::test]
async fn a_token_that_is_given_to_an_open_stream_needs_no_poll_either() {
    let server = serve([Response::chat().text("so far").stall()]).await;
    let (mut stream, token) = (server.client().stream(ask()), CancellationToken::new());
    until_text(&mut stream).await;
    let stream = stream.cancel_on(token.clone());
    token.cancel();
    soon(server.closed()).await;
    assert_eq!(stream.reply().await.unwrap_err().partial().text(), "so far");
}
