use crate::support::*;

fn configured(text: impl AsRef<[u8]>) -> Result<ClientBuilder, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    Client::builder().config_file(&file)
}

/// Every key of version 1. Later releases must still read it.
const VERSION_1: &str = r#"
version = 1
retry = { max_retries = 4, initial_delay = 0.001, max_delay = 5, max_retry_after = 30 }
timeouts = { connect = 5, first_byte = 60, idle = 60, content = 600, total = 3600 }
rest = { after_failures = 2, period = 10 }

[decode]
max_event_bytes = 1000000
max_reply_bytes = 2000000
max_depth = 64
max_blocks = 100
max_error_bytes = 1000
max_message_chars = 100
skip_malformed = true
think_tags = "split"

[attachments]
max_count = 5
max_bytes = 1000
max_total_bytes = 2000
max_pixels = 100
max_side = 10

[cache]
store = "memory"
max_bytes = 1000000
max_entry_bytes = 100000
max_age = 60
any_temperature = false

[routes.scripted]
extends = "openai-chat"
base_url = "DOWN"
cache = false
retry.max_retries = 1
fallback = ["spare/other"]

[routes.spare]
extends = "deepseek"
base_url = "UP"
key_env = "CARGO_PKG_NAME"
key_header = "api-key"
headers = { x-team = "search" }
headers_env = { x-gateway-token = "CARGO_PKG_NAME" }
extra = { top_k = 20, options = { deep = true } }
remove = ["stream_options"]
"#;

#[tokio::test]
async fn a_file_as_windows_saves_it_declares_routes_retry_fallback_and_cache() {
    let (down, up) =
        (serve([Response::status(503)]).await, serve([says("<think>a</think>b")]).await);
    let text = VERSION_1.replace("DOWN", down.url()).replace("UP", up.url()).replace('\n', "\r\n");
    let client = configured(format!("\u{feff}{text}")).unwrap().build().unwrap();
    assert_eq!(client.complete(exact()).await.unwrap().text(), "b");
    assert_eq!((down.requests().len(), client.settings().attachments.max_count), (2, 5));
    assert!(is_hit(&client, exact()).await);

    let [request] = &up.requests()[..] else { panic!("expected one request") };
    let headers =
        ["api-key", "x-team", "x-gateway-token", "authorization"].map(|h| request.header(h));
    assert_eq!(headers, [Some("tokenwire"), Some("search"), Some("tokenwire"), None]);
    let body = request.json();
    assert!(body["top_k"] == 20 && body["options"]["deep"] == true && body["model"] == "other");
    assert_eq!(body.get("stream_options"), None);
}

#[tokio::test]
async fn a_configured_key_does_not_follow_another_url() {
    let text = VERSION_1.replace("DOWN", "http://localhost").replace("UP", "https://own.example");
    for (url, expected) in
        [("https://own.example/v2", Some("tokenwire")), ("https://b.example", None)]
    {
        let (builder, wire) = (configured(&text).unwrap(), Wire::replying());
        let moved = builder.get_route("spare").unwrap().base_url(url);
        assert_eq!(moved.key_variables().len(), expected.iter().len());
        wire.client(builder.route(moved)).complete(ask().target("spare/m")).await.unwrap();
        assert_eq!(wire.last_header("api-key").as_deref(), expected);
        assert_eq!(wire.last_header("x-gateway-token").as_deref(), expected);
    }
}

#[test]
fn a_mistake_is_named_with_its_line_and_no_secret_is_repeated() {
    for (text, expected) in [
        ("[routes.openai]\napi_key = 'hunter2'", "unknown field `api_key`"),
        ("[routes.openai]\nkey_env = 'sk-hunter2'", "not the key itself"),
        ("[routes.openai]\nheaders.Authorization = 'hunter2'", "is a credential"),
        ("[routes.openai]\nbase_url = 'https://a.example?key=hunter2'", "holds a credential"),
        ("[routes.openai]\nbase_url = 'localhost:80'", "http://"),
        ("[routes.openai]\nfallback = ['grok/x']", "groq"),
        ("[routes.openai]\ntimeouts.connect = 1", "share connections"),
        ("[routes.mine]\nextends = 'opnai'", "nearest are openai"),
        ("\n[routes.mine]", "needs `extends`"),
        ("\n[routes.'My Route']", "route name"),
        ("\ncache = { store = 'redis', url = 'redis://:hunter2@localhost' }", "url_env"),
        ("\ncache = { store = 'memory', dir = 'x' }", "takes no `dir`"),
        ("[timeouts]\nidle = -1", "positive number"),
        ("\nversion = 2", "only version 1"),
        ("later = true\nversion = 2", "only version 1"),
    ] {
        let error = configured(text).unwrap_err();
        let shown = format!("{error:?}");
        assert!(shown.contains("line 2: ") && shown.contains(expected), "{shown}");
        assert!(!shown.contains("hunter2"), "{shown}");
    }
    assert!(configured(b"\xff\xfev\0").unwrap_err().to_string().contains("UTF-8"));
}

#[test]
fn the_manuals_example_is_valid() {
    let page = include_str!("../../../docs/configuration.md");
    let example = page.split("```").nth(1).unwrap().trim_start_matches("toml");
    assert_eq!(
        configured(example).unwrap().get_route("vllm").unwrap().key_variables(),
        ["VLLM_KEY"]
    );
}
