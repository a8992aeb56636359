//! `tokenwire check` and `tokenwire bench`, against scripted servers.

use std::time::Duration;

use tokenwire::testing::{Response, Server};

use crate::{Ran, tokenwire};

/// The exit status, stdout with single spaces, and stderr.
async fn run(arguments: &[&str]) -> (i32, String, String) {
    let Ran { status, out, err } = crate::run(&mut tokenwire(arguments), "").await;
    let words = out.split(' ').filter(|word| !word.is_empty());
    (status, Vec::from_iter(words).join(" "), err)
}

async fn against(server: &Server, arguments: &[&str]) -> (i32, String, String) {
    let connection = ["-m", "openai-chat/m", "--max-retries", "0", "--base-url", server.url()];
    run(&[arguments, &connection].concat()).await
}

fn says(text: &str) -> Response {
    Response::chat().text(text).finish()
}

fn refuses(status: u16, message: &str) -> Response {
    Response::status(status)
        .send(serde_json::json!({ "error": { "message": message } }).to_string())
}

#[tokio::test]
async fn check_reports_a_capable_endpoint() {
    let server = Server::start([
        Response::chat().text("Hello ").text("there").usage(12, 3).finish(),
        says("Lantern"),
        refuses(400, "tool_choice is not supported"),
        Response::chat().tool_call("c1", "get_weather", r#"{"city":"Paris"}"#).finish(),
        says("It is 23 degrees"),
        Response::chat().reasoning("Hmm").text("1289").finish(),
    ])
    .await
    .unwrap();
    let expected = "text yes in 2 deltas, from openai-chat/m\n\
                    usage yes 12 tokens in, 3 out\n\
                    second turn yes accepted, and the model used it\n\
                    tools yes get_weather({\"city\":\"Paris\"})\n\
                    tool result yes accepted, and the model used it\n\
                    reasoning yes 3 characters\n";
    assert_eq!(against(&server, &["check"]).await, (0, expected.into(), String::new()));
    assert_eq!(server.requests()[4].json()["messages"][2]["tool_call_id"], "c1");
}

#[tokio::test]
async fn check_tells_a_missing_feature_from_a_failure() {
    let no = || refuses(400, "no \u{1b}[2Jthinking");
    let script = [says("Hi"), refuses(500, "broken"), says("No tools"), no(), no()];
    let (status, out, _) = against(&Server::start(script).await.unwrap(), &["check"]).await;
    let verdicts =
        ["usage no", "second turn failed SERVER", "tools no", "result skipped", "reasoning no"];
    assert!(
        verdicts.iter().all(|verdict| out.contains(verdict)) && !out.contains('\u{1b}'),
        "{out}"
    );
    assert_eq!(status, 1);

    let server = Server::start([refuses(401, "bad key")]).await.unwrap();
    let (status, out, err) = against(&server, &["check"]).await;
    assert_eq!((status, &*out, server.requests().len()), (1, "", 1));
    assert!(err.contains("AUTH"), "{err}");
}

#[tokio::test]
async fn bench_loads_an_endpoint_and_counts_its_failures() {
    let reply =
        || Response::chat().delay(Duration::from_millis(20)).text("Rain").usage(5, 7).finish();
    let server = Server::start([reply(), reply(), refuses(503, "busy"), reply()]).await.unwrap();
    let (status, out, err) = against(&server, &["bench", "-n", "4", "-c", "2"]).await;
    assert!(
        out.starts_with("3 ok, 1 failed, 2 at a time") && out.contains("21 tokens out"),
        "{out}"
    );
    assert!(out.contains("first token, ms") && err.contains("busy"), "{out}{err}");
    assert!(status == 1 && server.connections() >= 2);

    let server = Server::with(|_| refuses(401, "bad key")).await.unwrap();
    assert_eq!((against(&server, &["bench"]).await.0, server.requests().len()), (1, 1));
}

#[tokio::test]
async fn bench_times_only_a_body_that_decodes() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let arguments = ["bench", "--dialect", "ollama", file.path().to_str().unwrap()];
    let cut = "{\"message\":{\"content\":\"Hi\"}}\n";
    std::fs::write(&file, cut).unwrap();
    let (status, out, err) = run(&arguments).await;
    assert!(status == 1 && out.is_empty() && err.contains("STREAM_CLOSED"), "{err}");

    std::fs::write(&file, format!("{cut}{{\"done\":true,\"done_reason\":\"stop\"}}\n")).unwrap();
    let (status, out, _) = run(&arguments).await;
    assert!(
        status == 0 && out.starts_with("64 bytes") && out.matches("MB/s").count() == 2,
        "{out}"
    );
    assert_eq!(run(&["bench"]).await.0, 2);
    for inert in [["-m", "a/b"], ["-n", "3"], ["--max-retries", "1"]] {
        assert_eq!(run(&[&arguments[..], &inert].concat()).await.0, 2);
    }
}

#[tokio::test]
async fn bench_times_the_endpoint_and_not_a_configured_cache() {
    let (server, file) =
        (Server::start([says("Rain")]).await.unwrap(), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, "cache = { store = 'memory', any_temperature = true }").unwrap();
    let arguments = ["bench", "-n", "4", "-c", "2", "--config", file.path().to_str().unwrap()];
    assert_eq!((against(&server, &arguments).await.0, server.requests().len()), (0, 4));
}
