use crate::support::*;

#[tokio::test]
async fn requests_say_who_sends_them_and_nothing_else_unasked() {
    let server = serve([says("x")]).await;
    server.client().complete(ask()).await.unwrap();
    let client = server.builder().application("app/2").build().unwrap();
    client.complete(Call::new(ask()).trace_context("00-a-b-01", Some("k=v"))).await.unwrap();
    let [plain, named] = &server.requests()[..] else { panic!("expected two requests") };
    let ours = concat!("tokenwire/", env!("CARGO_PKG_VERSION"));
    let mut names: Vec<_> = plain.headers.iter().map(|(name, _)| name.as_str()).collect();
    names.sort_unstable();
    let expected = "accept accept-encoding content-length content-type host user-agent";
    assert_eq!((names.join(" ").as_str(), plain.header("user-agent")), (expected, Some(ours)));
    assert_eq!(plain.header("accept-encoding"), Some("identity"));
    assert_eq!(named.header("user-agent").unwrap(), format!("app/2 {ours}"));
    assert_eq!(named.header("traceparent"), Some("00-a-b-01"));
    let forged = Call::new(ask()).trace_context("x\r\nhost: other", None);
    assert_eq!(client.complete(forged).await.unwrap_err().code(), ErrorCode::InvalidRequest);
}

#[tokio::test]
async fn a_session_is_named_only_when_the_caller_names_it() {
    let server = serve([says("x")]).await;
    for request in [ask(), ask().session_id("s-1")] {
        server.client().complete(request).await.unwrap();
    }
    let sent = Vec::from_iter(server.requests().iter().map(|request| request.json()));
    assert_eq!(
        [&sent[0], &sent[1]].map(|body| body["prompt_cache_key"].as_str()),
        [None, Some("s-1")]
    );
}

#[tokio::test]
async fn no_text_can_end_a_header_or_start_another() {
    const FORGED: &str = "a\r\nx-forged: 1";
    let server = serve([says("x")]).await;
    let routed = |route| Client::builder().route(route);
    for builder in [
        server.builder().application(FORGED),
        routed(server.route().header("x-team", FORGED)),
        routed(server.route().header("user-agent", FORGED)),
        routed(server.route().header(FORGED, "1")),
        routed(server.route().credential(Credential::key("key")).key_header(FORGED)),
    ] {
        let error = failure(builder.build().unwrap().stream(ask())).await;
        assert_eq!((error.code(), server.connections()), (ErrorCode::InvalidRequest, 0));
    }
}
