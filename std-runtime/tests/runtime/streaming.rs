use std::{error::Error as _, time::Duration};

use crate::support::*;

async fn failure_of(response: Response) -> Error {
    let server = serve([response]).await;
    soon(failure(server.builder().settings(no_retry).build().unwrap().stream(ask()))).await
}

#[tokio::test]
async fn a_reply_arrives_with_its_blocks_usage_and_origin() {
    let script = Response::chat().reasoning("hm").text("a").text("b").tool_call("c1", "f", "{}");
    let server = serve([script.usage(3, 4).finish()]).await;
    let (chunks, _) = drain(server.client().stream(ask())).await;
    let reply = Reply::from_iter(&chunks);
    assert_eq!((reply.reasoning(), reply.text()), ("hm".into(), "ab".into()));
    assert_eq!(reply.finish, Some(FinishReason::ToolCalls));
    assert_eq!(reply.usage.unwrap().output_tokens, 4);
    assert_eq!(reply.origin, Some(Origin::new("scripted", "m")));
    assert_eq!(server.client().complete(ask()).await.unwrap(), reply);
    assert_eq!(server.requests()[0].path, "/chat/completions");
}

#[tokio::test]
async fn a_cut_stream_fails_with_its_text_and_its_cause() {
    let error = failure_of(Response::chat().text("so far").cut()).await;
    assert_eq!((error.code(), error.partial().text()), (ErrorCode::StreamClosed, "so far".into()));
    assert!(error.source().unwrap().is::<reqwest::Error>());
    assert_eq!(failure_of(Response::chat().text("x")).await.code(), ErrorCode::StreamClosed);
    assert_eq!(failure_of(Response::nothing().cut()).await.code(), ErrorCode::Transport);
}

#[tokio::test]
async fn a_failure_that_was_read_already_still_has_its_text_and_its_cause() {
    let server = serve([Response::chat().text("so far").cut()]).await;
    let mut stream = server.client().stream(ask());
    while stream.next().await.is_some() {}
    let error = stream.reply().await.unwrap_err();
    assert!(error.partial().text() == "so far" && error.source().is_some(), "{error:?}");
}

#[tokio::test]
async fn a_cut_after_the_finish_reason_loses_nothing() {
    let reason = END.split_inclusive("\n\n").next().unwrap();
    let server = serve([Response::chat().text("all").send(reason).cut()]).await;
    assert_eq!(server.client().stream(ask()).reply().await.unwrap().text(), "all");
}

#[tokio::test]
async fn a_page_of_html_on_a_200_is_malformed() {
    let error = failure_of(Response::status(200).send("<html>Log in</html>")).await;
    assert_eq!(error.code(), ErrorCode::MalformedResponse);
}

#[tokio::test]
async fn an_http_error_keeps_its_status_message_and_request_id() {
    let body = r#"{"error":{"message":"prompt is too long"}}"#;
    let error = failure_of(Response::status(400).header("x-request-id", "r1").send(body)).await;
    let Failure { code, message, status, request_id, .. } = error.failure().clone();
    assert_eq!((code, status), (ErrorCode::ContextWindowExceeded, Some(400)));
    assert_eq!((message, request_id), ("prompt is too long".into(), Some("r1".into())));
}

#[tokio::test]
async fn an_error_body_that_never_ends_is_cut_short() {
    let error = failure_of(Response::status(500).send("é".repeat(100_000)).stall()).await;
    assert_eq!((error.code(), error.failure().message.chars().count()), (ErrorCode::Server, 2000));
    assert_eq!(failure_of(Response::status(401).send("{").stall()).await.code(), ErrorCode::Auth);
}

/// Refuses with a body that has this piece again after each wait, for ever.
struct Endless(&'static str, Duration);

impl Transport for Endless {
    fn send(&self, _: Prepared) -> Frames {
        use futures_util::{StreamExt, stream};
        let body = stream::repeat((self.0, self.1)).then(|(piece, wait)| async move {
            if !wait.is_zero() {
                tokio::time::sleep(wait).await;
            }
            Frame::Data(piece.into())
        });
        stream::iter([Frame::Head(Head::new(503).into())]).chain(body).map(Ok).boxed()
    }
}

#[tokio::test(start_paused = true)]
async fn an_error_body_that_floods_or_drips_is_left_within_two_seconds() {
    for (piece, wait, seconds) in [("busy ", 0, 0), ("[", 0, 0), ("x", 100, 2)] {
        let endless = Endless(piece, Duration::from_millis(wait));
        let client = unplugged().settings(no_retry).transport(|_| endless).build().unwrap();
        let started = tokio::time::Instant::now();
        let errors =
            [failure(client.stream(ask())).await, client.models("scripted").await.unwrap_err()];
        assert_eq!(started.elapsed().as_secs(), 2 * seconds);
        for Failure { code, status, message, .. } in errors.iter().map(Error::failure) {
            assert_eq!((*code, *status), (ErrorCode::Server, Some(503)));
            assert!(message.contains(piece) && message.len() <= 2000, "{message}");
        }
    }
}

#[tokio::test]
async fn decode_options_reach_the_decoder() {
    let script = Response::chat().text("<think>a</think>").send("data: {oops\n\n").text("b");
    let server = serve([script.finish()]).await;
    let builder = server.builder().settings(|settings| {
        (settings.decode.skip_malformed, settings.decode.think_tags) = (true, ThinkTags::Split);
    });
    let reply = builder.build().unwrap().complete(ask()).await.unwrap();
    assert_eq!((reply.reasoning(), reply.text()), ("a".into(), "b".into()));
    assert_eq!(failure(server.client().stream(ask())).await.code(), ErrorCode::MalformedResponse);
}

#[tokio::test]
async fn middleware_rewrites_the_request_and_wraps_the_stream_in_order() {
    let server = serve([says("quiet")]).await;
    let builder = server.builder().middleware(|mut call, next| {
        call.request_mut().max_tokens = Some(7);
        next.stream(call)
    });
    let builder = builder.middleware(|call, next| {
        assert_eq!(call.request().max_tokens, Some(7));
        let is_kept = |item: &Result<Chunk, Error>| !matches!(item, Ok(Chunk::Finish { .. }));
        let kept = futures_util::StreamExt::filter(next.stream(call), move |item| {
            std::future::ready(is_kept(item))
        });
        ChunkStream::new(kept)
    });
    let error = failure(builder.build().unwrap().stream(ask())).await;
    assert_eq!((error.code(), error.partial().text()), (ErrorCode::StreamClosed, "quiet".into()));
    assert_eq!(server.requests()[0].json()["max_completion_tokens"], 7);
}

#[tokio::test]
async fn a_users_stream_that_breaks_off_has_its_blocks_closed() {
    let (id, name, arguments_delta) = ("c".into(), Some("f".into()), "{\"a\"".into());
    let error = failure(ChunkStream::from_chunks([
        Chunk::BlockStart { index: 0, block_type: BlockType::ToolCall },
        Chunk::ToolCallDelta { index: 0, id, name, arguments_delta },
        Chunk::Usage { usage: Usage::default() },
    ]))
    .await;
    let call = error.partial().tool_calls().next().unwrap();
    assert_eq!((&*call.name, &*call.arguments, call.incomplete), ("f", "{\"a\"", true));
}
