//! The derive as a user's crate meets it: `extends`, patches and `#[wire]` fields.

use tokenwire_core::adapters::{Anthropic, DeepSeek, OpenAiChat};
use tokenwire_core::{Auth, Json};

use super::*;

#[derive(Adapter, Default)]
#[adapter(extends = DeepSeek, name = "acme", base_url = "https://llm.acme.example/v1/",
          headers = { "X-Acme": "1" })]
#[request(body = { "stream_options": { "pad": false }, "session": session_id }, unsupported(stop))]
struct Acme<'a> {
    #[wire("max_tokens")]
    cap: Option<u64>,
    #[wire("stream_options.every")]
    every: Option<i32>,
    #[wire("routing.order")]
    order: &'a [&'a str],
    #[wire("routing.limits")]
    limits: Option<Json<'a>>,
}

mod further {
    #[derive(tokenwire_core::Adapter)]
    #[adapter(extends = super::Acme, name = "acme-eu", key_env = ["EU_KEY", "KEY"])]
    #[request(body = { "halt": stop, "tag": concat("[", model, ",{", session_id, ",") })]
    pub(super) struct AcmeEu;
}

#[derive(Adapter)]
#[adapter(extends = Anthropic, name = "relay", base_url = "https://relay.example", auth = bearer)]
#[request(tool_result = { "content": text }, omits(is_error, reasoning))]
#[finish(stop = ["done"])]
struct Relay;

#[derive(Adapter)]
#[adapter(extends = OpenAiChat, name = "prefixes")]
#[request(
    body = { "reasoning_effort": match effort { "x*" => "extra", _ => effort } },
    text = { "type": "text", "text": text, "kept": replay.kind if replay.kind == "keep.*" },
    assistant = { "content": blocks(text) },
)]
struct Prefixes;

fn sent(adapter: &dyn Adapter, form: Value) -> Result<Value, Failure<'static>> {
    let body = adapter.encode_to_vec(&request(adapter.endpoint().name, form))?;
    Ok(serde_json::from_slice(&body).unwrap())
}

#[test]
fn an_extension_patches_its_base_and_shares_its_decoder() {
    let mut expected = body("deepseek", json!({ "maxTokens": 7 }));
    (expected["stream_options"]["pad"], expected["session"]) = (json!(false), json!("s"));
    assert_eq!(sent(&Acme::default(), json!({ "maxTokens": 7, "sessionId": "s" })), Ok(expected));
    let failure = sent(&Acme::default(), json!({ "stop": ["x"] })).unwrap_err();
    assert_eq!(failure, Failure::new(ErrorCode::Unsupported, "acme does not support `stop`"));
    assert!(std::ptr::eq(further::AcmeEu.dialect(), OpenAiChat.dialect()));
    assert!(!std::ptr::eq(Relay.dialect(), Anthropic.dialect()));
}

#[test]
fn a_further_extension_can_map_what_its_base_refused() {
    let sent = sent(&further::AcmeEu, json!({ "stop": ["x"] })).unwrap();
    assert_eq!((&sent["halt"], sent.get("stop")), (&json!(["x"]), None));
    assert_eq!(sent["tag"], "[m,{,");
}

#[test]
fn a_new_host_does_not_inherit_a_key() {
    let (acme, eu) = (Acme::default().endpoint(), further::AcmeEu.endpoint());
    assert_eq!((acme.key_env, eu.key_env), (&[][..], &["EU_KEY", "KEY"][..]));
    assert_eq!((eu.base_url, eu.path), ("https://llm.acme.example/v1", "/chat/completions"));
    assert_eq!(eu.headers, [("x-acme", "1")]);
    assert_eq!(Relay.endpoint().auth, Auth::Bearer);
}

#[test]
fn fields_are_sent_when_set_and_win_over_the_template() {
    let limits = Json::new(r#"{"usd":1}"#).ok();
    let acme = Acme { cap: Some(u64::MAX), every: Some(-5), order: &["a", "b"], limits };
    let sent = sent(&acme, json!({ "maxTokens": 7 })).unwrap();
    assert_eq!(sent["max_tokens"], u64::MAX);
    assert_eq!(sent["stream_options"], json!({ "include_usage": true, "pad": false, "every": -5 }));
    assert_eq!(sent["routing"], json!({ "order": ["a", "b"], "limits": { "usd": 1 } }));
}

#[test]
fn media_that_a_spec_has_no_place_for_in_a_result_is_refused() {
    let held = json!({ "type": "tool-result", "toolCallId": "a", "content": [image()] });
    let failure =
        sent(&Relay, json!({ "messages": [user("hi"), assistant([call("a")]), user([held])] }));
    assert_eq!(failure.unwrap_err().message, "relay does not support `image` in a tool result");
    assert!(sent(&Relay, json!({ "messages": [user([image()])] })).is_ok());
}

#[test]
fn a_request_with_no_route_is_taken_to_be_for_the_adapter() {
    let request = Request::new("m").user("hi").extra("relay", Json::new(r#"{"seed":1}"#).unwrap());
    assert!(Relay.encode_to_vec(&request).unwrap().starts_with(br#"{"seed":1,"#));
}

#[test]
fn a_star_matches_a_prefix_of_an_effort_and_of_replay_data() {
    let marked = |kind| from("prefixes", text("a"), json!({ "kind": kind }));
    let messages = [user("hi"), assistant([marked("keep.this"), marked("keep")])];
    let sent =
        sent(&Prefixes, json!({ "reasoningEffort": "xhigh", "messages": messages })).unwrap();
    let texts = &sent["messages"][1]["content"];
    assert_eq!(sent["reasoning_effort"], "extra");
    assert_eq!((&texts[0]["kept"], &texts[1]), (&json!("keep.this"), &text("a")));
}
