//! Names as people type them, and files as their editors save them.

use tokenwire::testing::{Response, Server};

use crate::{run, tokenwire};

#[tokio::test]
async fn a_models_name_stays_one_segment_of_the_path() {
    let server = Server::with(|_| Response::status(404)).await.unwrap();
    let chat = async |target: String| {
        let mut command = tokenwire(&["chat", "-m", &target, "--base-url", server.url(), "Hi"]);
        run(&mut command, "").await
    };
    for (route, start, end) in [
        ("gemini", "/models/", ":streamGenerateContent?alt=sse"),
        ("bedrock", "/model/", "/converse-stream"),
    ] {
        for (model, sent) in [("../a?b#c", "..%2Fa%3Fb%23c"), ("%2e%2e", "%252e%252e")] {
            chat(format!("{route}/{model}")).await;
            let path = server.requests().pop().unwrap().path;
            assert!(path.ends_with(&[start, sent, end].concat()), "{path}");
        }
        assert!(chat(format!("{route}/..")).await.err.contains("cannot name a model"));
    }
    assert_eq!(server.requests().len(), 4);
}

#[tokio::test]
async fn a_saved_file_reads_as_a_clean_one_or_names_its_encoding() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved");
    let request = "{\n\"messages\": [{\"role\": \"user\", \"content\": \"Zürich\"}]\n}\n";
    let config = "[routes.mine]\nextends = \"ollama\"\nextra = { tag = \"Zürich\" }\n";
    let stream = "data: {\"choices\":[{\"delta\":{\"content\":\"Zürich\"}}]}\n\ndata: [DONE]\n\n";
    for (arguments, clean) in [
        (&["encode", "-m", "anthropic/m"][..], request),
        (&["encode", "-m", "mine/m", "--config"], config),
        (&["decode", "--dialect", "openai-chat"], stream),
    ] {
        let read = async |bytes: &[u8]| {
            std::fs::write(&path, bytes).unwrap();
            run(tokenwire(arguments).arg(&path), request).await
        };
        let expected = read(clean.as_bytes()).await;
        assert!(expected.status == 0 && expected.out.contains("Zürich"), "{expected:?}");

        let windows = format!("\u{feff}\n{clean}\n").replace('\n', "\r\n");
        for saved in [&windows, &clean.replace('\n', "\n\n"), clean.trim_end()] {
            let ran = read(saved.as_bytes()).await;
            assert_eq!((ran.status, &ran.out), (0, &expected.out), "{saved:?}");
        }
        let ran = read(&Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes))).await;
        assert!(ran.status != 0 && ran.err.contains("UTF-8"), "{ran:?}");
    }
}

#[tokio::test]
async fn a_users_words_stay_text_in_the_body_and_out_of_file_names() {
    const WORDS: &str = "../../x\",\"stream\":false}\\\r\n\u{1b}\u{2028}{model}${HOME}";
    let server = Server::start([Response::chat().text("a").finish()]).await.unwrap();
    let folder = tempfile::tempdir().unwrap();
    let cache = folder.path().join("deep/cache");
    let mut command = tokenwire(&["chat", "-m", &format!("openai-chat/{WORDS}"), WORDS]);
    command.args(["--system", WORDS, "--base-url", server.url(), "--cache-all", "--cache"]);
    assert_eq!(run(command.arg(&cache), "").await.status, 0);

    let body = server.requests()[0].json();
    let sent = [&body["model"], &body["messages"][0]["content"], &body["messages"][1]["content"]];
    assert!(sent == [WORDS; 3] && body["stream"] == true, "{body}");
    let names = |path| std::fs::read_dir(path).unwrap().map(|file| file.unwrap().file_name());
    let [entry] = &Vec::from_iter(names(&*cache))[..] else { panic!("expected one entry") };
    let hash = entry.to_str().unwrap().strip_suffix(".tokenwire").unwrap();
    assert!(hash.bytes().all(|byte| byte.is_ascii_hexdigit()) && names(folder.path()).count() == 1);
}

#[tokio::test]
async fn a_bare_host_gets_the_default_port_only_if_it_has_none() {
    for (host, url) in [("box", "box:11434"), ("box:81", "box:81"), ("box:80", "box")] {
        let ran = run(tokenwire(&["providers"]).env("OLLAMA_HOST", host), "").await;
        let line = ran.out.lines().find(|line| line.starts_with("ollama ")).unwrap();
        assert!(line.contains(&format!(" http://{url}/")), "{line}");
    }
}
