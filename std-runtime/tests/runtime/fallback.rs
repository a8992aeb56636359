use std::time::Duration;

use crate::support::*;

fn failing(code: ErrorCode) -> Turn {
    Turn::new().fail(code, "no")
}

/// A client in which `scripted` falls back to `spare/other`, and that spare.
fn with_spare(first: &Scripted, spare: Turn) -> (Client, Scripted) {
    let builder = Client::builder().settings(no_retry).fallback("scripted", ["spare/other"]);
    let (client, spare) = (builder.build().unwrap(), Scripted::new(vec![spare; 20]));
    client.registry().register(&["scripted"], first.clone()).unwrap();
    client.registry().register(&["spare"], spare.clone()).unwrap();
    (client, spare)
}

#[tokio::test]
async fn only_failures_that_another_route_may_not_have_fall_back() {
    use ErrorCode::*;
    let moves_on = [Server, Timeout, Quota, ContextWindowExceeded, Unsupported];
    for code in moves_on.into_iter().chain([Auth, InvalidRequest, ContentFilter]) {
        let (client, _) = with_spare(&Scripted::new([failing(code)]), Turn::new().text("spare"));
        let origin = client.stream(ask()).reply().await.map(|reply| reply.origin.unwrap());
        let expected =
            if moves_on.contains(&code) { Ok(Origin::new("spare", "other")) } else { Err(code) };
        assert_eq!(origin.map_err(|error| error.code()), expected);
    }
}

#[tokio::test]
async fn nothing_falls_back_after_content() {
    let first = Scripted::new([Turn::new().text("half").fail(ErrorCode::Server, "no")]);
    let (client, spare) = with_spare(&first, Turn::new().text("spare"));
    assert_eq!(failure(client.stream(ask())).await.partial().text(), "half");
    assert!(spare.requests().is_empty());
}

#[tokio::test]
async fn when_all_fail_the_error_is_the_first_routes() {
    let first = Scripted::new(vec![failing(ErrorCode::Quota); 9]);
    let (client, spare) = with_spare(&first, failing(ErrorCode::Server));
    for _ in 0..5 {
        assert_eq!(failure(client.stream(ask())).await.code(), ErrorCode::Quota);
    }
    // Resting routes are still tried when there is nothing else.
    assert_eq!((first.requests().len(), spare.requests().len()), (5, 5));
}

#[tokio::test(start_paused = true)]
async fn a_route_that_keeps_failing_is_rested_and_probed() {
    let turns = [vec![failing(ErrorCode::Server); 4], vec![Turn::new().text("first"); 2]];
    let first = Scripted::new(turns.concat());
    let (client, _) = with_spare(&first, Turn::new().text("spare"));
    for (calls, asked, answer) in [(6, 3, "spare"), (3, 4, "spare"), (2, 6, "first")] {
        for _ in 0..calls {
            assert_eq!(client.complete(ask()).await.unwrap().text(), answer);
        }
        assert_eq!(first.requests().len(), asked);
        tokio::time::advance(Duration::from_secs(30)).await;
    }
}

#[tokio::test]
async fn a_server_is_retried_before_the_next_gets_the_same_model() {
    let (down, up) = (serve([Response::status(503)]).await, serve([says("up")]).await);
    let builder = down.builder().route(up.route().name("spare")).fallback("scripted/m", ["spare"]);
    let reply = builder.settings(quick_retry).build().unwrap().complete(ask()).await.unwrap();
    assert_eq!((reply.origin, down.requests().len()), (Some(Origin::new("spare", "m")), 6));
}

#[tokio::test]
async fn the_first_routes_error_comes_with_the_first_routes_text() {
    let cut = |text| Turn::new().text(text).fail(ErrorCode::StreamClosed, "cut");
    let (client, _) = with_spare(&Scripted::new([cut("first")]), cut("spare"));
    let error = failure(client.stream(Call::new(ask()).whole())).await;
    let Reply { origin, .. } = error.partial();
    assert_eq!(
        (error.partial().text(), origin),
        ("first".into(), &Some(Origin::new("scripted", "m")))
    );
}
