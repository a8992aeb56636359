//! What a provider signed goes back to it, unchanged and in place.

use super::*;

/// The assistant's turn as `route` sends it.
fn sent(route: &str, blocks: &[Value]) -> Value {
    turns(route, json!([user("hi"), assistant(blocks), user("Go on.")]))[1].take()
}

#[test]
fn thinking_keeps_its_order_its_signatures_and_its_empty_and_redacted_blocks() {
    let blocks = |route, redacted: &str| {
        [
            from(route, reasoning("first"), json!({ "signature": "s1" })),
            from(route, reasoning(""), json!({ redacted: "secret" })),
            from(route, reasoning(""), json!({ "signature": "s2" })),
            reasoning("unsigned"),
            text("Done."),
        ]
    };
    let expected = json!([
        { "type": "thinking", "thinking": "first", "signature": "s1" },
        { "type": "redacted_thinking", "data": "secret" },
        { "type": "thinking", "thinking": "", "signature": "s2" },
        text("Done."),
    ]);
    assert_eq!(sent("anthropic", &blocks("anthropic", "data"))["content"], expected);
    let expected = json!([
        { "reasoningContent": { "reasoningText": { "text": "first", "signature": "s1" } } },
        { "reasoningContent": { "redactedContent": "secret" } },
        { "reasoningContent": { "reasoningText": { "text": "", "signature": "s2" } } },
        { "text": "Done." },
    ]);
    assert_eq!(sent("bedrock", &blocks("bedrock", "redactedContent"))["content"], expected);
}

#[test]
fn replay_goes_to_no_other_model_and_no_route_with_a_similar_name() {
    let messages = |origin: &str| {
        let mut thinking = reasoning("hm");
        thinking["replay"] = json!({ "origin": origin, "data": { "signature": "secret" } });
        json!([user("hi"), assistant([thinking, text("Done.")])])
    };
    let holds = |origin| turns("anthropic/m", messages(origin)).to_string().contains("secret");
    assert!(holds("anthropic/m"));
    for other in ["anthropic/m2", "anthropic/", "anthropic", "anthropic-eu/m", "bedrock/m", "m"] {
        assert!(!holds(other), "{other}");
    }
}

#[test]
fn server_tool_blocks_go_back_with_the_citations_that_rest_on_them() {
    let search = json!({ "type": "server_tool_use", "id": "s", "name": "web_search", "input": {} });
    let cited = json!({ "type": "text", "text": "So.", "citations": [{ "encrypted_index": "e" }] });
    let content = |origin| {
        sent("anthropic", &[opaque(origin, search.clone()), cited.clone()])["content"].take()
    };
    assert_eq!(content("anthropic"), json!([search, cited]));
    assert_eq!(content("cohere"), json!([text("So.")]));
}

#[test]
fn a_thought_signature_stays_on_its_part() {
    let signed = |block, signature| from("gemini", block, json!({ "thoughtSignature": signature }));
    let parts = sent("gemini", &[signed(call("a"), "s1"), call("b"), signed(text(""), "s2")]);
    let function = |id| json!({ "id": id, "name": "f", "args": { "n": 1 } });
    let expected = json!([
        { "functionCall": function("a"), "thoughtSignature": "s1" },
        { "functionCall": function("b") },
        { "text": "", "thoughtSignature": "s2" },
    ]);
    assert_eq!(parts["parts"], expected);
}

#[test]
fn geminis_compatible_endpoint_gets_its_signature_or_the_stand_in() {
    let extra = |signature| json!({ "google": { "thought_signature": signature } });
    let signed = |origin| [from(origin, call("a"), json!({ "extra_content": extra("s") }))];
    let content =
        |origin| sent("gemini-openai", &signed(origin))["tool_calls"][0]["extra_content"].take();
    assert_eq!(content("gemini-openai"), extra("s"));
    assert_eq!(content("openrouter"), extra("skip_thought_signature_validator"));
}

fn items(blocks: &[Value]) -> Value {
    turns("openai", json!([user("hi"), assistant(blocks)])).as_array().unwrap()[1..].into()
}

#[test]
fn a_reasoning_item_goes_back_whole_with_a_summary_and_the_ids_after_it() {
    let sent = items(&[
        from("openai", reasoning(""), json!({ "id": "rs_1", "encrypted_content": "e" })),
        from("openai", text("Hm."), json!({ "id": "msg_1", "phase": "commentary" })),
        from("openai", call("a"), json!({ "id": "fc_1", "namespace": "crm" })),
    ]);
    assert_eq!(
        sent[0],
        json!({ "type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "e" })
    );
    assert_eq!([&sent[1]["id"], &sent[1]["phase"]], ["msg_1", "commentary"]);
    assert_eq!([&sent[2]["id"], &sent[2]["call_id"], &sent[2]["namespace"]], ["fc_1", "a", "crm"]);
}

#[test]
fn reasoning_with_no_ciphertext_or_nothing_after_it_is_dropped_with_the_item_ids() {
    let message = from("openai", text("Hm."), json!({ "id": "msg_1" }));
    let bare = from("openai", reasoning("r"), json!({ "id": "rs_1", "encrypted_content": null }));
    let trailing =
        from("openai", reasoning("r"), json!({ "id": "rs_2", "encrypted_content": "e" }));
    let expected = json!([{ "type": "message", "role": "assistant",
                            "content": [{ "type": "output_text", "text": "Hm.",
                                          "annotations": [] }] }]);
    assert_eq!(items(&[bare, message, trailing]), expected);
}

#[test]
fn only_the_reasoning_at_the_end_of_a_merged_turn_is_dropped() {
    let signed = |thought| from("anthropic", reasoning(thought), json!({ "signature": "s" }));
    let history = json!([
        user("hi"),
        assistant([signed("1"), text("a"), signed("2")]),
        assistant([signed("3"), text("b"), signed("4")]),
        assistant([signed("5")]),
        user("more"),
        assistant([signed("6"), text("c"), signed("7")]),
        user("thanks"),
    ]);
    let turns = turns("anthropic", history);
    let blocks = [1, 3].into_iter().flat_map(|turn| turns[turn]["content"].as_array().unwrap());
    let thoughts: Vec<_> = blocks.filter_map(|block| block["thinking"].as_str()).collect();
    assert_eq!(thoughts, ["1", "2", "3", "6"]);
}

#[test]
fn a_gateways_signature_may_come_after_the_answer() {
    let data = json!({ "encrypted_content": "e", "format": "google-gemini-v1" });
    let sent = items(&[text("Yes."), from("openai", reasoning(""), data)]);
    assert_eq!([&sent[1]["encrypted_content"], &sent[1]["format"]], ["e", "google-gemini-v1"]);
}

#[test]
fn chat_reasoning_returns_under_the_spelling_that_it_came_in() {
    let turn =
        |data| sent("openai-chat", &[from("openai-chat", reasoning("hm"), data), text("Ok.")]);
    for key in ["reasoning_content", "reasoning"] {
        assert_eq!(
            turn(json!({ key: true })),
            json!({ "role": "assistant", "content": "Ok.", key: "hm" })
        );
    }
    let parts = [json!({ "type": "thinking", "thinking": [text("hm")] }), text("Ok.")];
    assert_eq!(turn(json!({ "thinking": true })), assistant(parts));
    assert_eq!(sent("openai-chat", &[reasoning("hm"), text("Ok.")]), assistant("Ok."));
}

#[test]
fn deepseek_always_gets_reasoning_content_and_those_that_refuse_it_never_do() {
    assert_eq!(sent("deepseek", &[reasoning("hm"), call("a")])["reasoning_content"], "hm");
    let bare = sent("deepseek", &[call("a")]);
    assert_eq!([&bare["reasoning_content"], &bare["content"]], ["", ""]);
    for route in ["mistral", "cerebras", "groq"] {
        let own = from(route, reasoning("hm"), json!({ "reasoning_content": true }));
        assert_eq!(sent(route, &[own, text("Ok.")]), assistant("Ok."));
    }
}

#[test]
fn reasoning_details_keep_every_field() {
    let detail = |text, data| from("openrouter", reasoning(text), data);
    let blocks = [
        detail("a", json!({ "type": "reasoning.text", "index": 0, "signature": "s", "new": [1] })),
        detail("b", json!({ "type": "reasoning.summary", "index": 1 })),
        detail("", json!({ "type": "reasoning.encrypted", "data": "e" })),
        text("Ok."),
    ];
    let expected = json!([
        { "type": "reasoning.text", "text": "a", "index": 0, "signature": "s", "new": [1] },
        { "type": "reasoning.summary", "summary": "b", "index": 1 },
        { "type": "reasoning.encrypted", "data": "e" },
    ]);
    assert_eq!(sent("openrouter", &blocks)["reasoning_details"], expected);
}

#[test]
fn a_tool_plan_and_thinking_each_return_to_their_own_field() {
    let plan = from("cohere", reasoning("plan"), json!({ "tool_plan": true }));
    let turn = sent("cohere", &[reasoning("hm"), plan, call("a")]);
    assert_eq!(turn["tool_plan"], "plan");
    assert_eq!(turn["content"], json!([{ "type": "thinking", "thinking": "hm" }]));
    let thinking =
        |origin| [from(origin, reasoning("hm"), json!({ "thinking": true })), text("Ok.")];
    assert_eq!(sent("ollama", &thinking("ollama"))["thinking"], "hm");
    assert_eq!(sent("ollama", &thinking("mistral")), assistant("Ok."));
}
