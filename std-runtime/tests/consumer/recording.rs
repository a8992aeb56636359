use std::{fs, path::Path};

use tokenwire::testing::{Recorder, Recording, Response, Server};
use tokenwire::{Client, Credential, ErrorCode, Request, Route};

const KEY: &str = "sk-test-0123456789abcdef";

#[tokio::test]
async fn a_recording_has_no_credentials_and_replays_with_no_server() {
    let refusal = Response::status(401).header("set-cookie", "session=private");
    let server = Server::start([
        Response::status(503).header("retry-after-ms", "1"),
        Response::chat()
            .reasoning("Hm")
            .text("Héllo")
            .tool_call("1", "a", "{}")
            .usage(1, 2)
            .finish(),
        refusal.send(format!("bad key {}", &KEY[..7])).send(&KEY[7..]),
        Response::status(400).send([b"\xFF", KEY.as_bytes()].concat()),
    ])
    .await
    .unwrap();
    let ask = |text| Request::new("scripted/model").user(text);
    let (recorder, file) = (Recorder::new(), tempfile::NamedTempFile::new().unwrap());
    let builder = || Client::builder().route(server.route().credential(Credential::key(KEY)));
    let client = recorder.attach(builder()).build().unwrap();
    let reply = client.complete(ask("One")).await.unwrap();
    client.complete(ask("Two")).await.unwrap_err();
    client.complete(ask("Three")).await.unwrap_err();
    recorder.save(file.path()).unwrap();
    let saved = fs::read_to_string(file.path()).unwrap();
    for private in ["sk-test", "abcdef", "session=", "127.0.0.1"] {
        assert!(!saved.contains(private), "{private} is in {saved}");
    }
    // A byte that is not UTF-8, and then `[redacted]`.
    assert!(saved.contains(r#""base64": "/1tyZWRhY3RlZF0=""#), "{saved}");

    let client = Recording::load(file.path()).unwrap().replay(builder()).build().unwrap();
    let changed = client.complete(ask("Four")).await.unwrap_err().to_string();
    assert!(changed.ends_with("differs at body.messages[0].content"), "{changed}");
    assert_eq!(client.complete(ask("Two")).await.unwrap_err().code(), ErrorCode::Auth);
    assert_eq!(client.complete(ask("One")).await.unwrap(), reply);
    assert_eq!(client.complete(ask("One")).await.unwrap_err().code(), ErrorCode::InvalidRequest);
    assert_eq!(server.requests().len(), 4);
}

#[tokio::test]
async fn version_1_replays() {
    let server = Server::start([]).await.unwrap();
    let local =
        |name| Client::builder().get_route(name).unwrap().base_url(format!("{}/v1", server.url()));
    let builder = Client::builder().route(local("anthropic")).route(local("openai"));
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/consumer/recording-v1.json");
    let client = Recording::load(path).unwrap().replay(builder).build().unwrap();
    assert_eq!(client.registry().get("openai").unwrap().models().await.unwrap(), ["gpt"]);
    let request = Request::new("anthropic/claude").user("Go").max_tokens(9);
    let error = client.stream(request).reply().await.unwrap_err();
    assert_eq!((error.code(), &*error.partial().text()), (ErrorCode::Transport, "Gone"), "{error}");
}

/// Records one call on `route`, whatever its outcome.
async fn record(route: Route, request: Request<'_>) -> tempfile::NamedTempFile {
    let (recorder, file) = (Recorder::new(), tempfile::NamedTempFile::new().unwrap());
    let client = recorder.attach(Client::builder().route(route)).build().unwrap();
    let _ = client.complete(request).await;
    recorder.save(&file).unwrap();
    file
}

async fn replay(file: impl AsRef<Path>, route: Route, request: Request<'_>) -> String {
    let client = Recording::load(file).unwrap().replay(Client::builder().route(route));
    client.build().unwrap().complete(request).await.unwrap().text()
}

#[tokio::test]
async fn a_key_is_blanked_out_however_json_spells_it() {
    let echo = r#"["ab\/cd+0123456789", "ab/cd\u002B0123456789", "ab\\\/cd\\u002b0123456789"]"#;
    let server = Server::start([Response::status(401).send(echo)]).await.unwrap();
    let route = server.route().credential(Credential::key("ab/cd+0123456789"));
    let saved = fs::read_to_string(record(route, Request::new("scripted/m").user("Hi")).await);
    assert_eq!(saved.unwrap().matches(r#"\"[redacted]\""#).count(), 3);
}

#[tokio::test]
async fn a_placeholder_key_leaves_the_words_of_an_exchange_alone() {
    let script =
        [Response::chat().text("It passed the test").finish(), Response::status(401).send("test")];
    let server = Server::start(script).await.unwrap();
    let route = server.route().credential(Credential::key("test"));
    let ask = || Request::new("scripted/small-latest").user("Hi");
    let file = record(route.clone(), ask()).await;
    assert_eq!(replay(file, route.clone(), ask()).await, "It passed the test");
    assert!(fs::read_to_string(record(route, ask()).await).unwrap().contains("[redacted]"));
}

#[tokio::test]
async fn replay_needs_no_secret_header() {
    let server = Server::start([Response::chat().text("Hello").finish()]).await.unwrap();
    let guarded = |token| server.route().secret_header("x-gateway", token);
    let ask = || Request::new("scripted/m").user("Hi");
    let file = record(guarded(Credential::key(KEY)), ask()).await;
    assert_eq!(
        replay(file, guarded(Credential::env("TOKENWIRE_TEST_UNSET")), ask()).await,
        "Hello"
    );
}
