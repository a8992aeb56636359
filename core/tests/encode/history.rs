//! Histories that a provider would refuse are repaired on the way out.

use super::*;

fn roles(turns: &Value) -> Vec<&str> {
    turns.as_array().unwrap().iter().map(|turn| turn["role"].as_str().unwrap()).collect()
}

#[test]
fn results_are_gathered_in_call_order_before_the_users_text() {
    let messages = json!([
        user("hi"),
        assistant([call("a"), call("b")]),
        user([text("And hurry."), result("b", "second")]),
        user([result("a", "first")]),
    ]);
    let sent = turns("anthropic", messages.clone());
    let answer =
        |id, output| json!({ "type": "tool_result", "tool_use_id": id, "content": [text(output)] });
    assert_eq!(roles(&sent), ["user", "assistant", "user"]);
    assert_eq!(sent[2], user([answer("a", "first"), answer("b", "second"), text("And hurry.")]));
    let sent = turns("openai-chat", messages);
    assert_eq!(roles(&sent), ["user", "assistant", "tool", "tool", "user"]);
    assert_eq!([&sent[2]["content"], &sent[3]["content"]], ["first", "second"]);
}

#[test]
fn an_unanswered_call_gets_an_error_result() {
    for rest in [vec![], vec![user("Never mind.")], vec![user(""), assistant("Well?")]] {
        let messages = [vec![user("hi"), assistant([call("a")])], rest].concat();
        let answer = &turns("anthropic", messages.into())[2]["content"][0];
        assert_eq!((&answer["tool_use_id"], &answer["is_error"]), (&json!("a"), &json!(true)));
    }
}

#[test]
fn each_of_very_many_calls_gets_its_own_result_in_whatever_order_they_came() {
    let calls = Vec::from_iter((0..400).map(|nth| call(&format!("c{nth}"))));
    let answered = (0..400).filter(|nth| nth % 7 != 0);
    let mut results =
        Vec::from_iter(answered.map(|nth| result(&format!("c{nth}"), &format!("r{nth}"))));
    fastrand::Rng::with_seed(1).shuffle(&mut results);
    let sent = turns("openai-chat", json!([user("hi"), assistant(calls), user(results)]));
    assert_eq!(sent.as_array().unwrap().len(), 402);
    for nth in 0..400 {
        assert_eq!(sent[2 + nth]["tool_call_id"], format!("c{nth}"));
        assert_eq!(sent[2 + nth]["content"] == format!("r{nth}"), nth % 7 != 0);
    }
}

#[test]
fn a_result_with_no_call_is_dropped_and_so_is_a_second_one() {
    let messages = json!([
        user([result("gone", "stray")]),
        user("hi"),
        assistant([call("a")]),
        user([result("a", "kept"), result("a", "stray"), result("other", "stray")]),
        assistant("Done."),
        user([result("a", "stray"), text("Thanks.")]),
    ]);
    for route in routes() {
        let sent = turns(route, messages.clone()).to_string();
        assert!(sent.contains("kept") && !sent.contains("stray"), "{route}: {sent}");
    }
}

#[test]
fn a_cut_call_goes_back_as_valid_json_with_an_error() {
    let cut = json!({ "type": "tool-call", "id": "a", "name": "", "arguments": "{\"path\":\"a",
                      "incomplete": true });
    let messages = json!([user("hi"), assistant([cut]), user([result("a", "Try again.")])]);
    let sent = turns("anthropic", messages.clone());
    let expected = json!({ "type": "tool_use", "id": "a", "name": "unknown", "input": {} });
    assert_eq!(sent[1]["content"][0], expected);
    assert_eq!(sent[2]["content"][0]["is_error"], true);
    assert_eq!(sent[2]["content"][0]["content"], json!([text("Try again.")]));
    assert_eq!(turns("openai-chat", messages)[1]["tool_calls"][0]["function"]["arguments"], "{}");
}

#[test]
fn arguments_that_are_not_one_object_cannot_reach_the_body() {
    for arguments in ["", "null", "[1]", "\"a\"", "{}, \"model\": \"other\"", "{\"a\":1}{\"a\":2}"]
    {
        let mut call = call("a");
        call["arguments"] = arguments.into();
        let sent = turns("gemini", json!([user("hi"), assistant([call])]));
        assert_eq!(sent[1]["parts"][0]["functionCall"]["args"], json!({}), "{arguments}");
    }
}

#[test]
fn empty_blocks_and_turns_are_dropped_and_neighbours_merged() {
    let messages = json!([
        user([text("one"), text("")]),
        assistant([text(" \n"), reasoning("cut off")]),
        user("two"),
        assistant(json!([])),
    ]);
    assert_eq!(
        turns("bedrock", messages.clone()),
        json!([user([json!({ "text": "one" }), json!({ "text": "two" })])])
    );
    assert_eq!(turns("moonshot", messages), json!([user("one"), user("two")]));
}

#[test]
fn an_empty_result_gets_a_placeholder() {
    let none = json!({ "type": "tool-result", "toolCallId": "a", "content": [] });
    for empty in [none, result("a", ""), result("a", "\n")] {
        let sent = turns("bedrock", json!([user("hi"), assistant([call("a")]), user([empty])]));
        assert_eq!(
            sent[2]["content"][0]["toolResult"]["content"],
            json!([{ "text": "(no output)" }])
        );
    }
}

#[test]
fn a_models_text_is_joined_as_it_was_and_a_users_stays_apart() {
    let messages =
        json!([user([text("a"), text("b")]), assistant([text("c"), text(" "), text("d")])]);
    assert_eq!(turns("openai-chat", messages), json!([user("a\n\nb"), assistant("c d")]));
}

#[test]
fn calls_split_over_messages_stay_next_to_their_results() {
    let messages = json!([
        user("hi"),
        assistant([call("a")]),
        assistant([text("Also:"), call("b")]),
        user([result("a", "1"), result("b", "2")]),
    ]);
    let sent = turns("openai-chat", messages);
    assert_eq!(roles(&sent), ["user", "assistant", "tool", "tool"]);
    assert_eq!([&sent[2]["content"], &sent[3]["content"]], ["1", "2"]);
}

#[test]
fn an_id_that_comes_again_is_renamed_only_from_its_second_use() {
    let round = |output| [assistant([call("ls0")]), user([result("ls0", output)])];
    let messages = Value::from([&[user("hi")][..], &round("1"), &round("2")].concat());
    let sent = turns("anthropic", messages.clone());
    assert_eq!(sent[1]["content"][0]["id"], "ls0");
    assert_ne!(sent[3]["content"][0]["id"], "ls0");
    assert_eq!(sent[4]["content"][0]["tool_use_id"], sent[3]["content"][0]["id"]);
    assert_eq!(sent[4]["content"][0]["content"], json!([text("2")]));
    for kimi in ["moonshot", "fireworks"] {
        assert_eq!(turns(kimi, messages.clone())[3]["tool_calls"][0]["id"], "ls0");
    }
}

#[test]
fn parallel_calls_that_share_an_id_get_their_results_in_order() {
    let messages =
        |results: &[Value]| json!([user("hi"), assistant([call("a"), call("a")]), user(results)]);
    let sent = turns("openai-chat", messages(&[result("a", "1"), result("a", "2")]));
    assert_eq!([&sent[2]["content"], &sent[3]["content"]], ["1", "2"]);
    assert_ne!(sent[2]["tool_call_id"], sent[3]["tool_call_id"]);
    assert_ne!(turns("openai-chat", messages(&[result("a", "1")]))[3]["content"], "1");
}

#[test]
fn a_result_answers_one_call_however_ids_repeat() {
    let mut rng = fastrand::Rng::with_seed(2);
    // Past some dozens of calls, an index takes over from the search.
    for most in [6; 200].into_iter().chain([300; 10]) {
        let mut ids = || Vec::from_iter((0..rng.usize(1..most)).map(|_| rng.char('a'..='c')));
        let (asked, answered) = (ids(), ids());
        let calls = Vec::from_iter(asked.iter().map(|id| call(&id.to_string())));
        let mut left =
            Vec::from_iter(answered.iter().zip(0..).map(|(id, n)| (id, format!("r{n}"))));
        let results =
            Vec::from_iter(left.iter().map(|(id, output)| result(&id.to_string(), output)));
        let sent = turns("openai-chat", json!([user("hi"), assistant(calls), user(results)]));
        for (nth, id) in asked.iter().enumerate() {
            let own = left.iter().position(|(other, _)| *other == id).map(|at| left.remove(at).1);
            let expected = own.as_deref().unwrap_or("The call was interrupted and has no result.");
            assert_eq!(sent[2 + nth]["content"], expected, "{asked:?} and {answered:?}");
        }
    }
}

#[test]
fn reasoning_that_trails_over_several_messages_is_dropped() {
    let signed = assistant([from("anthropic", reasoning("Hm."), json!({ "signature": "s" }))]);
    let said = assistant([text("Well.")]);
    assert_eq!(
        turns("anthropic", json!([user("hi"), said, signed, signed])),
        turns("anthropic", json!([user("hi"), said]))
    );
}

#[test]
fn an_illegal_id_becomes_the_same_legal_one_in_every_release() {
    let sent = |route, id| {
        turns(route, json!([user("hi"), assistant([call(id)]), user([result(id, "ok")])]))
    };
    assert_eq!(sent("anthropic", "a:1")[1]["content"][0]["id"], "2w7k3aucb");
    assert_eq!(sent("mistral", "a:1")[2]["tool_call_id"], "2w7k3aucb");
    assert_eq!(sent("mistral", "D681PevKs")[2]["tool_call_id"], "D681PevKs");
    let long = "x".repeat(41);
    assert_eq!(sent("openai-chat", &long[..40])[2]["tool_call_id"], long[..40]);
    assert_eq!(sent("openai-chat", &long)[2]["tool_call_id"].as_str().unwrap().len(), 9);
}

#[test]
fn tool_history_becomes_text_where_no_tools_are_offered() {
    let messages = json!([user("hi"), assistant([call("a")]), user([result("a", "found")])]);
    let none = json!({ "messages": messages, "tools": tools(), "toolChoice": "none" });
    for form in [json!({ "messages": messages }), none] {
        let sent = body("bedrock", form);
        assert_eq!(sent.get("toolConfig"), None);
        assert_eq!(
            sent["messages"][1]["content"],
            json!([{ "text": "Called f (a) with {\"n\":1}" }])
        );
        assert_eq!(sent["messages"][2]["content"], json!([{ "text": "Result of a: found" }]));
    }
    let expected = [user("hi"), assistant("Called f with {\"n\":1}"), user("Result of f: found")];
    assert_eq!(turns("perplexity", messages), json!(expected));
}

#[test]
fn a_user_speaks_first_where_the_wire_insists() {
    let messages = json!([assistant("Welcome."), user("hi")]);
    assert_eq!(roles(&turns("bedrock", messages.clone())), ["user", "assistant", "user"]);
    assert_eq!(roles(&turns("gemini", messages)), ["user", "model", "user"]);
}

#[test]
fn mistral_never_gets_a_user_directly_after_a_tool() {
    let messages =
        json!([user("hi"), assistant([call("a")]), user([result("a", "1")]), user("Go.")]);
    assert_eq!(
        roles(&turns("mistral", messages)),
        ["user", "assistant", "tool", "assistant", "user"]
    );
}

#[test]
fn a_request_that_nobody_could_answer_is_invalid() {
    let nested = json!({ "type": "tool-result", "toolCallId": "a", "content": [call("b")] });
    let cases = [
        (json!([]), "no message"),
        (json!([user(" ")]), "no message"),
        (json!([user([call("a")])]), "belong to the assistant"),
        (json!([user("hi"), assistant([image()])]), "to the user"),
        (json!([user("hi"), assistant([call("a")]), user([nested])]), "holds only"),
    ];
    for (route, (messages, cause)) in routes().zip(cases.iter().cycle()) {
        assert_fails(route, json!({ "messages": messages }), ErrorCode::InvalidRequest, cause);
    }
    assert_fails("anthropic/", json!({}), ErrorCode::InvalidRequest, "no model");
}

#[test]
fn media_with_an_empty_url_is_invalid_and_not_dropped() {
    for kind in ["image", "document"] {
        let media = json!({ "type": kind, "url": "" });
        let held = json!({ "type": "tool-result", "toolCallId": "a", "content": [media] });
        let in_result = json!([user("hi"), assistant([call("a")]), user([held])]);
        for messages in [json!([user([text("See."), media])]), in_result] {
            let form = json!({ "messages": messages });
            assert_fails("anthropic", form, ErrorCode::InvalidRequest, "empty URL");
        }
    }
}
