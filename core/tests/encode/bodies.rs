//! One tool exchange with the common options, whole, in each dialect.

use super::*;

fn exchange(route: &str) -> Value {
    let form = json!({
        "system": "Be brief.", "tools": tools(), "toolChoice": "auto",
        "temperature": 0.7, "maxTokens": 100,
        "messages": [
            user([text("Look."), image()]),
            assistant([text("Checking."), call("c1")]),
            user([result("c1", "found")]),
        ],
    });
    body(route, form)
}

const DATA_URL: &str = "data:image/png;base64,iVBORw0KGgo=";

fn function_tools() -> Value {
    json!([{ "type": "function", "function": tools()[0] }])
}

fn function_calls() -> Value {
    json!([{ "id": "c1", "type": "function",
             "function": { "name": "f", "arguments": "{\"n\":1}" } }])
}

#[test]
fn openai_chat() {
    let expected = json!({
        "model": "m", "stream": true, "stream_options": { "include_usage": true },
        "tools": function_tools(), "tool_choice": "auto",
        "temperature": 0.7, "max_completion_tokens": 100,
        "messages": [
            { "role": "system", "content": "Be brief." },
            user([text("Look."), json!({ "type": "image_url", "image_url": { "url": DATA_URL } })]),
            { "role": "assistant", "content": "Checking.", "tool_calls": function_calls() },
            { "role": "tool", "tool_call_id": "c1", "content": "found" },
        ],
    });
    assert_eq!(exchange("openai-chat"), expected);
}

#[test]
fn openai_responses() {
    let expected = json!({
        "model": "m", "stream": true, "store": false, "include": ["reasoning.encrypted_content"],
        "instructions": "Be brief.", "tool_choice": "auto",
        "tools": [{ "type": "function", "name": "f", "description": "Finds.",
                    "parameters": { "type": "object" }, "strict": false }],
        "temperature": 0.7, "max_output_tokens": 100,
        "input": [
            { "type": "message", "role": "user", "content": [
                { "type": "input_text", "text": "Look." },
                { "type": "input_image", "detail": "auto", "image_url": DATA_URL },
            ] },
            { "type": "message", "role": "assistant",
              "content": [{ "type": "output_text", "text": "Checking.", "annotations": [] }] },
            { "type": "function_call", "call_id": "c1", "name": "f", "arguments": "{\"n\":1}" },
            { "type": "function_call_output", "call_id": "c1", "output": "found" },
        ],
    });
    assert_eq!(exchange("openai-responses"), expected);
    assert_eq!(exchange("openai"), expected);
}

#[test]
fn anthropic() {
    let source = json!({ "type": "base64", "media_type": "image/png", "data": "iVBORw0KGgo=" });
    let expected = json!({
        "model": "m", "stream": true, "system": "Be brief.", "tool_choice": { "type": "auto" },
        "tools": [{ "name": "f", "description": "Finds.", "input_schema": { "type": "object" } }],
        "temperature": 0.7, "max_tokens": 100,
        "messages": [
            user([text("Look."), json!({ "type": "image", "source": source })]),
            assistant([
                text("Checking."),
                json!({ "type": "tool_use", "id": "c1", "name": "f", "input": { "n": 1 } }),
            ]),
            user([json!({ "type": "tool_result", "tool_use_id": "c1",
                          "content": [text("found")] })]),
        ],
    });
    assert_eq!(exchange("anthropic"), expected);
}

#[test]
fn gemini() {
    let expected = json!({
        "systemInstruction": { "parts": [{ "text": "Be brief." }] },
        "tools": [{ "functionDeclarations": [
            { "name": "f", "description": "Finds.", "parametersJsonSchema": { "type": "object" } },
        ] }],
        "toolConfig": { "functionCallingConfig": { "mode": "AUTO" } },
        "generationConfig": { "temperature": 0.7, "maxOutputTokens": 100 },
        "contents": [
            { "role": "user", "parts": [
                { "text": "Look." },
                { "inlineData": { "mimeType": "image/png", "data": "iVBORw0KGgo=" } },
            ] },
            { "role": "model", "parts": [
                { "text": "Checking." },
                { "functionCall": { "id": "c1", "name": "f", "args": { "n": 1 } },
                  "thoughtSignature": "skip_thought_signature_validator" },
            ] },
            { "role": "user", "parts": [
                { "functionResponse": { "id": "c1", "name": "f",
                  "response": { "output": "found" } } },
            ] },
        ],
    });
    assert_eq!(exchange("gemini"), expected);
}

#[test]
fn ollama() {
    let expected = json!({
        "model": "m", "stream": true, "truncate": false, "shift": false, "tools": function_tools(),
        "options": { "temperature": 0.7, "num_predict": 100 },
        "messages": [
            { "role": "system", "content": "Be brief." },
            { "role": "user", "content": "Look.", "images": ["iVBORw0KGgo="] },
            { "role": "assistant", "content": "Checking.",
              "tool_calls": [{ "id": "c1",
                               "function": { "name": "f", "arguments": { "n": 1 } } }] },
            { "role": "tool", "tool_call_id": "c1", "tool_name": "f", "content": "found" },
        ],
    });
    assert_eq!(exchange("ollama"), expected);
}

#[test]
fn bedrock() {
    let expected = json!({
        "system": [{ "text": "Be brief." }],
        "toolConfig": { "toolChoice": { "auto": {} }, "tools": [{ "toolSpec": {
            "name": "f", "description": "Finds.", "inputSchema": { "json": { "type": "object" } },
        } }] },
        "inferenceConfig": { "temperature": 0.7, "maxTokens": 100 },
        "messages": [
            { "role": "user", "content": [
                { "text": "Look." },
                { "image": { "format": "png", "source": { "bytes": "iVBORw0KGgo=" } } },
            ] },
            { "role": "assistant", "content": [
                { "text": "Checking." },
                { "toolUse": { "toolUseId": "c1", "name": "f", "input": { "n": 1 } } },
            ] },
            { "role": "user", "content": [
                { "toolResult": { "toolUseId": "c1", "content": [{ "text": "found" }] } },
            ] },
        ],
    });
    assert_eq!(exchange("bedrock"), expected);
}

#[test]
fn cohere() {
    let expected = json!({
        "model": "m", "stream": true, "tools": function_tools(),
        "temperature": 0.7, "max_tokens": 100,
        "messages": [
            { "role": "system", "content": "Be brief." },
            user([text("Look."), json!({ "type": "image_url", "image_url": { "url": DATA_URL } })]),
            { "role": "assistant", "tool_plan": "Checking.", "tool_calls": function_calls() },
            { "role": "tool", "tool_call_id": "c1", "content": "found" },
        ],
    });
    assert_eq!(exchange("cohere"), expected);
}

#[test]
fn a_bare_request_sends_nothing_that_was_not_asked_for() {
    let messages = r#""messages":[{"role":"user","content":"hi"}]"#;
    let sent = |route| bytes(route, json!({})).unwrap();
    assert_eq!(sent("mistral"), format!(r#"{{"model":"m","stream":true,{messages}}}"#));
    assert_eq!(sent("gemini"), r#"{"contents":[{"role":"user","parts":[{"text":"hi"}]}]}"#);
    assert_eq!(sent("bedrock"), r#"{"messages":[{"role":"user","content":[{"text":"hi"}]}]}"#);
    let usage = r#""stream_options":{"include_usage":true}"#;
    assert_eq!(sent("deepseek"), format!(r#"{{"model":"m","stream":true,{usage},{messages}}}"#));
}

#[test]
fn documents_get_names_of_their_own_and_bedrock_gets_text_beside_them() {
    let sent = turns("bedrock", json!([user([document(), document()])]));
    let named = |name| {
        json!({ "document": { "name": name, "format": "pdf",
                               "source": { "bytes": "JVBERi0=" } } })
    };
    let note = json!({ "text": "(see attachment)" });
    assert_eq!(sent[0]["content"], json!([named("document-1"), named("document-2"), note]));
    let file = json!({ "filename": "document-1.pdf",
                       "file_data": "data:application/pdf;base64,JVBERi0=" });
    assert_eq!(turns("openai-chat", json!([user([document()])]))[0]["content"][0]["file"], file);
}

#[test]
fn media_is_sent_or_refused_and_never_dropped() {
    let linked = |kind| json!({ "type": kind, "url": "https://files.example/marker" });
    let all = [
        (image(), "iVBORw0KGgo="),
        (document(), "JVBERi0="),
        (linked("image"), "files.example/marker"),
        (linked("document"), "files.example/marker"),
    ];
    for (route, (media, marker)) in routes().flat_map(|r| all.iter().map(move |one| (r, one))) {
        let held = json!({ "type": "tool-result", "toolCallId": "c1", "content": [media] });
        let in_result = json!([user("hi"), assistant([call("c1")]), user([held])]);
        for messages in [json!([user([media.clone()])]), in_result] {
            match bytes(route, json!({ "messages": messages })) {
                Ok(sent) => assert_eq!(sent.matches(marker).count(), 1, "{route}: {sent}"),
                Err(failure) => assert_eq!(failure.code, ErrorCode::Unsupported, "{route}"),
            }
        }
    }
    let linked_image = json!({ "messages": [user([linked("image")])] });
    assert_fails("ollama", linked_image, ErrorCode::Unsupported, "`source` of `image`");
}
