use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tokenwire::testing::{Scripted, Turn};
use tokenwire::{ErrorCode, Extract, FinishReason, ResponseFormat};

use crate::ask;

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Verdict {
    working: String,
    answer: u32,
    #[serde(default)]
    doubts: Vec<String>,
}

const VERDICT: &str = r#"{"working": "six ``` sevens ```", "answer": 42}"#;

fn saying(text: &str) -> Scripted {
    Scripted::new([Turn::new().text(text).usage(1, 2)])
}

#[tokio::test]
async fn the_schema_is_sent_in_declaration_order_and_the_reply_is_typed() {
    let model = saying(VERDICT);
    let extraction = model.extract::<Verdict>(ask().system("Be brief."));
    let (verdict, reply) = extraction.with_reply().await.unwrap();
    assert_eq!((verdict.answer, reply.usage.unwrap().output_tokens), (42, 2));
    let request = &model.requests()[0];
    let Some(ResponseFormat::Schema { schema, .. }) = &request.response_format else { panic!() };
    assert!(schema.as_str().contains(r#""properties":{"working":"#), "{schema}");
    assert!(schema.as_str().contains(r#""required":["working","answer","doubts"]"#), "{schema}");
    let system = request.system.as_ref().unwrap();
    assert!(system.starts_with("Be brief.") && system.ends_with(schema.as_str()));
}

#[tokio::test]
async fn the_value_can_be_watched_as_it_grows() {
    let model = saying("```json\n{\"value\": [\"a b\", \"c\"]}\n```");
    let (mut extraction, mut views) = (model.extract::<Vec<String>>(ask()), Vec::new());
    while let Some(view) = extraction.partial().await {
        views.push(view.clone());
    }
    assert_eq!(views, [json!(null), json!(["a "]), json!(["a b"]), json!(["a b", "c"])]);
    assert_eq!(extraction.await.unwrap(), ["a b", "c"]);
}

#[tokio::test]
async fn a_route_with_no_schemas_is_asked_for_json_and_then_for_text() {
    let refusal = || Turn::new().fail(ErrorCode::Unsupported, "responseFormat");
    let fenced = format!("Here it is:\n```json\n{VERDICT}\n```\n");
    let model = Scripted::new([refusal(), refusal(), Turn::new().text(&fenced)]);
    assert_eq!(model.extract::<Verdict>(ask()).await.unwrap().answer, 42);
    let formats = model.requests().into_iter().skip(1).map(|request| request.response_format);
    assert_eq!(Vec::from_iter(formats), [Some(ResponseFormat::Json), None]);

    let model = Scripted::new([refusal(), refusal(), refusal()]);
    assert_eq!(model.extract::<Verdict>(ask()).await.unwrap_err().code(), ErrorCode::Unsupported);
}

#[tokio::test]
async fn a_reply_that_is_not_the_type_is_an_error_that_keeps_the_reply() {
    let turn = |text| Turn::new().text(text);
    for (turn, code) in [
        (turn(r#"{"answer": 42}"#), ErrorCode::MalformedResponse),
        (turn(&VERDICT.repeat(2)), ErrorCode::MalformedResponse),
        (turn(&VERDICT[..20]).finish(FinishReason::MaxTokens), ErrorCode::LimitExceeded),
        (turn(VERDICT).fail(ErrorCode::StreamClosed, "cut"), ErrorCode::StreamClosed),
    ] {
        let model = Scripted::new([turn]);
        let mut extraction = model.extract::<Verdict>(ask());
        while extraction.partial().await.is_some() {}
        let error = extraction.await.unwrap_err();
        assert_eq!((error.code(), &error.partial().text()[..1]), (code, "{"));
    }
}
