//! Credentials that come from the environment, which only a process of its own can set.

use tokenwire::testing::{Response, Server};

use crate::{run, tokenwire};

const AWS: [(&str, &str); 4] = [
    ("AWS_ACCESS_KEY_ID", "AKIDEXAMPLE"),
    ("AWS_SECRET_ACCESS_KEY", "hunter2-secret"),
    ("AWS_SESSION_TOKEN", "hunter2-session"),
    ("AWS_REGION", "eu-west-3"),
];

#[tokio::test]
async fn bedrock_is_signed_unless_it_has_a_token_and_an_echo_is_blanked_out() {
    // AWS answers a wrong signature with the text that it expected to be signed.
    let echo = Response::status(403).send(r#"{"message":"x-amz-security-token:hunter2-session"}"#);
    let server = Server::start([echo]).await.unwrap();
    let mut command = tokenwire(&["chat", "-m", "bedrock/m", "--base-url", server.url(), "Hi"]);
    let ran = run(command.envs(AWS), "").await;
    assert!(ran.err.contains("token:[redacted]") && !ran.err.contains("hunter2"), "{ran:?}");
    run(command.env("AWS_BEARER_TOKEN_BEDROCK", "token"), "").await;

    let [signed, bearer] = &server.requests()[..] else { panic!("expected two requests") };
    let authorization = signed.header("authorization").unwrap();
    assert!(authorization.starts_with("AWS4-HMAC-SHA256 Credential=AKIDEXAMPLE/"));
    assert!(authorization.contains("/eu-west-3/bedrock/aws4_request"), "{authorization}");
    assert_eq!(signed.header("x-amz-security-token"), Some("hunter2-session"));
    let sent = ["authorization", "x-amz-security-token"].map(|name| bearer.header(name));
    assert_eq!(sent, [Some("Bearer token"), None]);
}

#[tokio::test]
async fn the_environments_proxy_is_asked_for_a_tunnel_and_sees_no_key() {
    let proxy = Server::start([Response::status(403)]).await.unwrap();
    let origin = Server::start([]).await.unwrap();
    let url = origin.url().replace("http", "https");
    let mut command = tokenwire(&["chat", "-m", "openai/m", "--max-retries", "0", "Hi"]);
    command.args(["--base-url", &url]).env("HTTPS_PROXY", proxy.url());
    let ran = run(command.env("OPENAI_API_KEY", "sk-hunter2"), "").await;
    assert!(ran.status == 1 && ran.err.contains("TRANSPORT"), "{ran:?}");
    let [request] = &proxy.requests()[..] else { panic!("expected one request: {ran:?}") };
    assert!(request.method == "CONNECT" && url.ends_with(&request.path));
    assert!(!format!("{request:?}").contains("hunter2") && origin.connections() == 0);
}

#[tokio::test]
async fn a_blank_region_counts_as_unset() {
    let server = Server::start([Response::status(403)]).await.unwrap();
    let mut command = tokenwire(&["chat", "-m", "bedrock/m", "--base-url", server.url(), "Hi"]);
    run(command.envs(AWS).envs([("AWS_REGION", ""), ("AWS_DEFAULT_REGION", "eu-north-1")]), "")
        .await;
    assert!(server.requests()[0].header("authorization").unwrap().contains("/eu-north-1/bedrock/"));
}
