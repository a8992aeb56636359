//! Each option is sent in the route's own spelling, or refused.

use tokenwire_core::adapters::Ollama;

use super::*;

#[test]
fn no_route_ignores_an_option() {
    let schema = json!({ "name": "s", "schema": { "type": "object", "properties": {} } });
    let efforts = ["off", "minimal", "low", "medium", "high", "max", "xhigh"];
    let mut options = vec![
        ("system", json!("Be brief.")),
        ("temperature", json!(0)),
        ("maxTokens", json!(7)),
        ("stop", json!(["END"])),
        ("responseFormat", json!("json")),
        ("responseFormat", schema),
        ("toolChoice", json!("none")),
        ("toolChoice", json!("required")),
        ("toolChoice", json!({ "name": "g" })),
    ];
    options.extend(efforts.map(|effort| ("reasoningEffort", json!(effort))));
    for route in routes() {
        let mut base = json!({});
        if route != "perplexity" {
            base["tools"] = json!([tools()[0], { "name": "g", "parameters": {} }]);
        }
        // No two of these may give the same body: that would be rounding.
        let mut bodies = vec![bytes(route, base.clone()).unwrap()];
        for (name, value) in
            options.iter().filter(|(n, _)| *n != "toolChoice" || route != "perplexity")
        {
            let mut form = base.clone();
            form[name] = value.clone();
            match bytes(route, form) {
                Ok(sent) => {
                    serde_json::from_str::<Value>(&sent).unwrap();
                    assert!(!bodies.contains(&sent), "{route} ignores {name} = {value}");
                    bodies.push(sent);
                }
                Err(failure) => assert_eq!(failure.code, ErrorCode::Unsupported, "{route}: {name}"),
            }
        }
    }
}

#[test]
fn the_token_cap_has_one_spelling_a_route() {
    let new = ["openai-chat", "azure", "openrouter", "groq", "cerebras", "xai"];
    for route in routes().filter(|r| adapter(r).endpoint().path.contains("/chat/completions")) {
        let sent = body(route, json!({ "maxTokens": 7, "system": "s" }));
        let caps = ["max_completion_tokens", "max_tokens"].map(|key| sent.get(key).is_some());
        assert_eq!(caps, [new.contains(&route), !new.contains(&route)], "{route}");
        assert_eq!((sent.get("store"), &sent["messages"][0]["role"]), (None, &json!("system")));
    }
    assert_eq!(body("anthropic", json!({}))["max_tokens"], 8192);
}

#[test]
fn effort_is_spelled_as_each_vendor_does() {
    let cases = [
        ("openai-chat", "off", "/reasoning_effort", json!("none")),
        ("openai-chat", "xhigh", "/reasoning_effort", json!("xhigh")),
        ("openai", "low", "/reasoning", json!({ "effort": "low", "summary": "auto" })),
        ("anthropic", "max", "/output_config", json!({ "effort": "max" })),
        ("anthropic", "max", "/thinking/type", json!("adaptive")),
        ("anthropic", "off", "/thinking", json!({ "type": "disabled" })),
        ("gemini", "off", "/generationConfig/thinkingConfig", json!({ "thinkingBudget": 0 })),
        ("gemini", "low", "/generationConfig/thinkingConfig/thinkingLevel", json!("LOW")),
        ("ollama", "off", "/think", json!(false)),
        ("bedrock", "high", "/outputConfig/effort", json!("high")),
        ("cohere", "on", "/thinking/type", json!("enabled")),
        ("deepseek", "max", "/thinking/type", json!("enabled")),
        ("openrouter", "high", "/reasoning/effort", json!("high")),
        ("dashscope", "off", "/enable_thinking", json!(false)),
        ("vllm", "off", "/chat_template_kwargs/enable_thinking", json!(false)),
    ];
    for (route, effort, place, expected) in cases {
        let sent = body(route, json!({ "reasoningEffort": effort }));
        assert_eq!(sent.pointer(place), Some(&expected), "{route}: {sent}");
    }
    for (route, effort) in [("anthropic", "minimal"), ("gemini", "max"), ("cohere", "high")] {
        assert_fails(route, json!({ "reasoningEffort": effort }), ErrorCode::Unsupported, "effort");
    }
}

#[test]
fn thinking_with_a_forced_tool_is_refused_before_it_is_sent() {
    let form =
        |effort| json!({ "tools": tools(), "toolChoice": "required", "reasoningEffort": effort });
    for target in ["anthropic", "deepseek", "openrouter/anthropic/claude"] {
        assert_fails(target, form("high"), ErrorCode::Unsupported, "cannot force a tool call");
        assert!(body(target, form("off")).get("tool_choice").is_some());
    }
    assert_eq!(body("openrouter/openai/gpt", form("high"))["tool_choice"], "required");
}

#[test]
fn where_no_tool_can_be_named_it_is_offered_alone() {
    let two = json!([tools()[0], { "name": "g", "parameters": {} }]);
    for (route, choice) in [("cohere", "REQUIRED"), ("llamacpp", "required")] {
        let sent = body(route, json!({ "tools": two, "toolChoice": { "name": "g" } }));
        let g = json!({ "name": "g", "parameters": { "type": "object", "properties": {} } });
        assert_eq!(sent["tools"], json!([{ "type": "function", "function": g }]));
        assert_eq!(sent["tool_choice"], choice);
    }
}

#[test]
fn a_tool_choice_needs_its_tool() {
    assert_eq!(body("openai-chat", json!({ "toolChoice": "auto" })).get("tool_choice"), None);
    let absent = json!({ "tools": tools(), "toolChoice": { "name": "g" } });
    let mut with_extra = absent.clone();
    with_extra["extra"] = json!({ "cohere": { "seed": 1 } });
    for form in [json!({ "toolChoice": "required" }), absent, with_extra] {
        assert_fails("cohere", form, ErrorCode::InvalidRequest, "not offered");
    }
}

#[test]
fn cache_hints_go_only_where_they_are_understood() {
    let sent = |route| body(route, json!({ "cache": "long", "sessionId": "s1" }));
    assert_eq!(sent("anthropic")["cache_control"], json!({ "type": "ephemeral", "ttl": "1h" }));
    assert_eq!(
        [&sent("openai")["prompt_cache_key"], &sent("openai")["prompt_cache_retention"]],
        ["s1", "24h"]
    );
    assert_eq!(sent("mistral"), body("mistral", json!({})));
    let messages = json!([user("one"), assistant("ok"), user("two"), assistant("")]);
    let sent = body("bedrock", json!({ "cache": "short", "messages": messages }));
    assert_eq!(sent["messages"][2]["content"][1], json!({ "cachePoint": { "type": "default" } }));
    assert_eq!(sent.to_string().matches("cachePoint").count(), 1);
}

#[test]
fn ollama_is_told_to_refuse_a_long_prompt_and_takes_a_window() {
    let adapter = Ollama { num_ctx: Some(8192), keep_alive: Some("1m") };
    let sent = adapter.encode_to_vec(&request("ollama", json!({ "maxTokens": 7 }))).unwrap();
    let sent: Value = serde_json::from_slice(&sent).unwrap();
    assert_eq!(sent["options"], json!({ "num_predict": 7, "num_ctx": 8192 }));
    assert_eq!((&sent["truncate"], &sent["keep_alive"]), (&json!(false), &json!("1m")));
}

#[test]
fn extra_fields_replace_remove_and_add_for_their_route_only() {
    let extra = json!({
        "openai-chat": { "max_completion_tokens": null, "max_tokens": 7,
                         "model": "other", "mod": 1 },
        "groq": { "seed": 1 },
    });
    let sent = bytes("openai-chat", json!({ "maxTokens": 7, "extra": extra })).unwrap();
    assert_eq!(sent.matches("\"model\"").count(), 1, "{sent}");
    let mut expected = body("openai-chat/other", json!({}));
    (expected["max_tokens"], expected["mod"]) = (json!(7), json!(1));
    assert_eq!(serde_json::from_str::<Value>(&sent).unwrap(), expected);
}

#[test]
fn the_later_of_two_extras_wins() {
    let fields = |json| tokenwire_core::Json::new(json).unwrap();
    let request = request("groq", json!({}))
        .extra("groq", fields(r#"{"seed":1,"user":"u","n":1}"#))
        .extra("groq", fields(r#"{ "seed" : 2, "user": null }"#));
    let sent = String::from_utf8(adapter("groq").encode_to_vec(&request).unwrap()).unwrap();
    assert!(sent.starts_with(r#"{"n":1,"seed":2,"model""#), "{sent}");
}

#[test]
fn extra_tools_join_the_requests_own() {
    let search = json!({ "googleSearch": {} });
    for route in DIALECTS {
        for own in [tools(), json!([])] {
            let sent =
                body(route, json!({ "tools": own, "extra": { route: { "tools": [search] } } }));
            let all =
                sent.pointer("/toolConfig/tools").unwrap_or(&sent["tools"]).as_array().unwrap();
            assert_eq!((all.len(), all.last()), (own.as_array().unwrap().len() + 1, Some(&search)));
        }
    }
    let removed =
        body("anthropic", json!({ "tools": tools(), "extra": { "anthropic": { "tools": null } } }));
    assert_eq!(removed.get("tools"), None);
}

#[test]
fn a_vendors_key_belongs_to_its_own_host_and_local_servers_have_none() {
    let names: std::collections::HashSet<_> = routes().collect();
    assert_eq!(names.len(), adapters::ALL.len());
    for endpoint in adapters::ALL.iter().map(|adapter| adapter.endpoint()) {
        let has_openai_key = endpoint.key_env.contains(&"OPENAI_API_KEY");
        assert_eq!(
            has_openai_key,
            endpoint.base_url == "https://api.openai.com/v1",
            "{endpoint:?}"
        );
        assert!(!endpoint.base_url.contains("localhost") || endpoint.key_env.is_empty());
    }
}
