use std::sync::atomic::{AtomicU32, Ordering};

use crate::support::*;

const KEY: &str = "sk-live/0123456789abcdef";

/// A vendor whose default key is in a variable that cargo sets for tests.
#[derive(Adapter)]
#[adapter(extends = adapters::OpenAiChat, name = "scripted", base_url = "https://home.example/v1",
          key_env = "CARGO_PKG_NAME")]
struct Keyed;

#[derive(Adapter)]
#[adapter(extends = adapters::OpenAiChat, name = "scripted", base_url = "https://home.example/v1",
          key_env = "TOKENWIRE_TEST_UNSET")]
struct Keyless;

/// The `authorization` that a route would send. Nothing leaves the process.
async fn authorization(route: Route) -> Result<Option<String>, Error> {
    let wire = Wire::replying();
    wire.client(Client::builder().route(route)).complete(ask()).await?;
    Ok(wire.last_header("authorization"))
}

#[tokio::test]
async fn a_default_key_goes_only_home_or_to_loopback() {
    let sent = async |route| authorization(route).await.unwrap();
    let at = |url| Route::new(Keyed).base_url(url);
    for route in [Route::new(Keyed), at("https://home.example/beta"), at("http://localhost:8080")] {
        assert_eq!(sent(route).await.unwrap(), "Bearer tokenwire");
    }
    assert_eq!(sent(at("https://gateway.example")).await, None);
    assert_eq!(sent(at("http://home.example/v1")).await, None);
    let named = at("https://gateway.example").credential(Credential::key(" named\r\n"));
    assert_eq!(sent(named).await.unwrap(), "Bearer named");
}

#[tokio::test]
async fn a_missing_key_names_its_variable_unless_the_server_is_local() {
    let local = || Route::new(Keyless).base_url("http://localhost:8080");
    assert_eq!(authorization(local()).await.unwrap(), None);
    for route in [Route::new(Keyless), local().credential(Credential::env("TOKENWIRE_TEST_UNSET"))]
    {
        let error = authorization(route).await.unwrap_err().to_string();
        assert_eq!(error, "MISSING_CREDENTIAL: there is no key: set TOKENWIRE_TEST_UNSET");
    }
}

#[tokio::test]
async fn a_bad_key_is_refused_without_being_shown() {
    let keyed = |credential| Route::new(Keyed).credential(credential);
    for (route, code) in [
        (keyed(Credential::key("hunter2\nx: y")), ErrorCode::InvalidCredential),
        (keyed(Credential::key("“hunter2”")), ErrorCode::InvalidCredential),
        (keyed(Credential::env("sk-hunter2")), ErrorCode::InvalidCredential),
        (Route::new(Keyed).base_url("https://me:hunter2@a.example"), ErrorCode::InvalidRequest),
    ] {
        let error = authorization(route).await.unwrap_err();
        assert!(error.code() == code && !format!("{error:?}").contains("hunter2"), "{error:?}");
    }
}

#[tokio::test]
async fn a_source_is_asked_for_each_request() {
    static ISSUED: AtomicU32 = AtomicU32::new(0);
    let source =
        Credential::source(|| async { Ok(format!("t{}", ISSUED.fetch_add(1, Ordering::SeqCst))) });
    let server = serve([Response::status(503), says("ok")]).await;
    let builder = Client::builder().route(server.route().credential(source).key_header("api-key"));
    builder.settings(quick_retry).build().unwrap().complete(ask()).await.unwrap();
    let requests = server.requests();
    assert_eq!(Vec::from_iter(requests.iter().map(|r| r.header("api-key").unwrap())), ["t0", "t1"]);
}

#[tokio::test]
async fn an_echoed_key_reaches_no_error_log_or_debug_output() {
    let echo = serde_json::json!({ "error": { "message": format!("bad key {KEY}!") } });
    for response in [
        Response::status(401).header("x-request-id", KEY).send(echo.to_string()),
        Response::status(401).send(echo.to_string().replace('/', "\\/")),
        Response::status(500).send(format!("{}{KEY}", "x".repeat(1950))),
        Response::chat().event(echo.clone()),
        Response::chat().send(format!("data: {KEY}\n\n")),
        Response::nothing().cut(),
    ] {
        let (log, server) = (Log::capture(), serve([response]).await);
        let route = server.route().credential(Credential::key(KEY));
        let client = Client::builder().route(route.clone()).settings(quick_retry).build().unwrap();
        let error = failure(client.stream(ask())).await;
        let prepared = client.provider(route.clone()).prepare(&ask().into()).await.unwrap();
        assert_eq!(prepared.redact(&format!("é{}é", &KEY[..15])), "é[redacted]é");
        let shown = format!("{error:?} {:?} {client:?} {route:?} {prepared:?}", error.partial());
        assert!(!(shown + &log.text()).contains("0123456789"), "{error:?}");
        assert_eq!(server.requests()[0].header("authorization").unwrap(), format!("Bearer {KEY}"));
    }
}

#[tokio::test]
async fn no_redirect_is_followed_even_by_a_users_http_client() {
    let elsewhere = serve([says("stolen")]).await;
    let server = serve([Response::status(307).header("location", elsewhere.url())]).await;
    let following =
        reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::limited(9));
    for client in [server.client(), server.builder().http(following).build().unwrap()] {
        let error = failure(client.stream(ask())).await;
        assert_eq!(
            (error.code(), error.failure().status),
            (ErrorCode::ProviderHttpError, Some(307))
        );
    }
    assert_eq!(elsewhere.connections(), 0);
}

#[tokio::test]
async fn two_keys_that_start_alike_are_both_blanked_out_whole() {
    let [key, token] = ["sk-ant-api03-first-key", "sk-ant-api03-other-token"];
    let server = serve([Response::status(401).send(format!("bad {key} or {token}."))]).await;
    let route = server.route().credential(Credential::key(key));
    let route = route.secret_header("x-gateway", Credential::key(token));
    let error = failure(Client::builder().route(route).build().unwrap().stream(ask())).await;
    assert!(error.to_string().ends_with("bad [redacted] or [redacted]."), "{error}");
}
