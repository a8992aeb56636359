use std::process::Stdio;

use serde_json::json;
use tokenwire::testing::{Response, Server};
use tokio::process::Command;

use crate::{run, tokenwire};

fn chat(server: &Server, flags: &[&str]) -> Command {
    let mut command = tokenwire(&["chat", "-m", "openai-chat/m", "--base-url", server.url()]);
    command.args(flags);
    command
}

async fn serve(response: Response) -> Server {
    Server::start([response]).await.unwrap()
}

#[tokio::test]
async fn the_answer_goes_to_stdout_and_the_rest_to_stderr() {
    let script =
        Response::chat().reasoning("hm\x1b[2J").text("Yes").reasoning("and").text(", it is");
    let server = serve(script.usage(3, 4).finish()).await;
    let mut command = chat(&server, &["--system", "Be brief", "Is it?"]);
    let ran = run(command.env("OPENAI_API_KEY", " sk-default\n"), "\u{feff}piped").await;
    assert_eq!((ran.status, ran.out.as_str()), (0, "Yes, it is\n"));
    assert!(
        ran.err.starts_with("hm\u{fffd}[2J\n")
            && ran.err.contains("\n[openai-chat/m · 3 tokens in, 4 out"),
        "{ran:?}"
    );
    let request = &server.requests()[0];
    assert_eq!(request.header("authorization"), Some("Bearer sk-default"));
    let messages = &request.json()["messages"];
    assert_eq!(
        (&messages[0]["content"], &messages[1]["content"]),
        (&json!("Be brief"), &json!("Is it?\n\npiped"))
    );
}

#[tokio::test]
async fn with_json_every_failure_is_a_finish_chunk() {
    let server = serve(Response::nothing().stall()).await;
    for (flags, code) in [
        (&["--key-env", "UNSET", "Hi"][..], "MISSING_CREDENTIAL"),
        (&["--request", "-"], "INVALID_REQUEST"),
        (&["--idle-timeout", "0.05", "--max-retries", "0", "Hi"], "TIMEOUT"),
    ] {
        let ran = run(chat(&server, flags).arg("--json"), "{").await;
        assert_eq!((ran.status, ran.code(), ran.lines().len()), (1, json!(code), 1));
    }
    let ran = run(&mut tokenwire(&["chat", "-m", "nobody/m", "--json", "Hi"]), "").await;
    assert_eq!((ran.status, ran.code()), (1, json!("NO_ADAPTER")));
}

#[tokio::test]
async fn a_refusal_for_want_of_a_key_names_the_variable() {
    let ran = run(&mut chat(&serve(Response::status(401)).await, &["Hi"]), "").await;
    assert!(ran.status == 1 && ran.err.contains("set OPENAI_API_KEY"), "{ran:?}");
}

#[tokio::test]
async fn a_404_says_what_was_added_to_the_base_url() {
    let ran = run(&mut chat(&serve(Response::status(404)).await, &["Hi"]), "").await;
    let expected = "error: INVALID_REQUEST: HTTP 404 Not Found \
                    (check the model, and the base URL, to which /chat/completions is added)\n";
    assert_eq!((ran.status, ran.err.as_str()), (1, expected));
}

#[tokio::test]
async fn a_retry_after_network_trouble_says_what_went_wrong() {
    let script = [Response::nothing().cut(), Response::chat().text("a").finish()];
    let server = Server::start(script).await.unwrap();
    let ran = run(&mut chat(&server, &["Hi"]), "").await;
    let warning = format!("warning: TRANSPORT from openai-chat (no response from {}", server.url());
    assert!(ran.status == 0 && ran.err.starts_with(&warning), "{ran:?}");
}

#[tokio::test]
async fn a_proxy_in_the_environment_never_sees_a_loopback_call() {
    let (server, proxy) =
        (serve(Response::chat().text("a").finish()).await, serve(Response::status(400)).await);
    let ran = run(chat(&server, &["Hi"]).env("HTTP_PROXY", proxy.url()), "").await;
    assert_eq!((ran.status, proxy.connections()), (0, 0));
}

#[tokio::test]
async fn processes_share_a_cache_directory() {
    let (server, cache) =
        (serve(Response::chat().text("a").finish()).await, tempfile::tempdir().unwrap());
    let flags = ["--json", "--temperature", "0", "--cache", cache.path().to_str().unwrap(), "Hi"];
    let is_hit =
        async || run(&mut chat(&server, &flags), "").await.finish()["origin"]["cached"] == true;
    assert!(!is_hit().await && is_hit().await);
    assert_eq!(server.requests().len(), 1);
}

#[tokio::test]
async fn writers_that_race_or_are_killed_leave_only_whole_entries() {
    let text = "word ".repeat(200_000);
    let server = serve(Response::chat().text(&text).finish()).await;
    for survivors in [0, 1, 3] {
        let cache = tempfile::tempdir().unwrap();
        let flags = ["--cache-all", "--cache", cache.path().to_str().unwrap(), "Hi"];
        let start = || chat(&server, &flags).stdin(Stdio::null()).stdout(Stdio::null()).spawn();
        let mut writers = [(); 4].map(|()| start().unwrap());
        // The first file to appear is one that is being written.
        let is_empty = || cache.path().read_dir().unwrap().next().is_none();
        while is_empty() && writers[0].try_wait().unwrap().is_none() {
            tokio::task::yield_now().await;
        }
        writers[survivors..].iter_mut().for_each(|writer| drop(writer.start_kill()));
        for (at, writer) in writers.iter_mut().enumerate() {
            assert!(writer.wait().await.unwrap().success() || at >= survivors);
        }
        let ran = run(&mut chat(&server, &flags), "").await;
        assert!(ran.out == format!("{text}\n") && !ran.err.contains("warning"), "{}", ran.err);
        assert!(survivors == 0 || ran.err.contains("from the cache"), "{}", ran.err);
    }
}

#[tokio::test]
async fn configuration_comes_from_the_home_and_never_the_working_directory() {
    let server = serve(Response::status(200).send(r#"{"data":[{"id":"small"}]}"#)).await;
    let home = tempfile::tempdir().unwrap();
    let config = format!("[routes.mine]\nextends = 'openai-chat'\nbase_url = '{}'", server.url());
    std::fs::write(home.path().join("config.toml"), config).unwrap();
    let ran = run(tokenwire(&["models", "mine"]).env("TOKENWIRE_HOME", home.path()), "").await;
    assert_eq!(ran.out, "mine/small\n");
    let ran =
        run(tokenwire(&["providers"]).current_dir(&home).env("GROQ_API_KEY", "gsk"), "").await;
    assert!(!ran.out.contains("mine") && ran.out.contains("GROQ_API_KEY (set)"), "{ran:?}");
}

#[tokio::test]
async fn an_attachment_is_checked_before_it_is_sent() {
    let (server, files) =
        (serve(Response::chat().text("a").finish()).await, tempfile::tempdir().unwrap());
    std::fs::write(files.path().join("good.pdf"), "%PDF-1.4\n%%EOF\n").unwrap();
    std::fs::write(files.path().join("bad.png"), b"\x89PNG\r\n\x1a\n").unwrap();
    for (file, status) in [("bad.png", 1), ("good.pdf", 0)] {
        let ran = run(chat(&server, &["--attach", file, "Hi"]).current_dir(&files), "").await;
        assert_eq!(ran.status, status, "{ran:?}");
    }
    let [request] = &server.requests()[..] else { panic!("expected one request") };
    assert!(request.json().to_string().contains("application/pdf;base64,JVBER"));
}

#[cfg(unix)]
#[tokio::test]
async fn ctrl_c_closes_the_block_and_exits_with_130() {
    use tokio::io::{AsyncBufReadExt, BufReader};
    let server = serve(Response::chat().text("so far").stall()).await;
    let mut child = chat(&server, &["--json", "Hi"]).stdin(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut next = async || lines.next_line().await.unwrap().unwrap();
    while !next().await.contains("text-delta") {}
    let interrupt = format!("kill -INT {}", child.id().unwrap());
    assert!(Command::new("sh").args(["-c", &interrupt]).status().await.unwrap().success());
    assert!(next().await.contains(r#""block":{"type":"text","text":"so far"}"#));
    assert!(next().await.contains(r#""kind":"aborted""#));
    assert_eq!(child.wait().await.unwrap().code(), Some(130));
}
