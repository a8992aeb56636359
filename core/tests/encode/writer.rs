//! The bytes themselves: escapes, numbers, sinks and allocations.

use super::*;

fn streamed(request: &Request<'_>) -> Vec<u8> {
    let mut body = Vec::new();
    adapter(&request.route).encode(request, &mut |bytes| body.extend(bytes)).unwrap();
    body
}

#[test]
fn any_text_stays_text_in_every_sink() {
    let pieces =
        ["a", "plain words ", "\"", "\\", "\n", "\0", "\u{1f}", "\u{7f}", "é", "😀", ",", "{", "["];
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..2_000 {
        // Runs of every length, on both sides of each block that the escaper takes at once.
        let mut text = String::from("x");
        for _ in 0..rng.usize(..12) {
            text +=
                &rng.choice(pieces).unwrap().repeat(if rng.bool() { 1 } else { rng.usize(..80) });
        }
        let request = Request::new("openai-chat/m").system(&text).user(&text).stop(&text);
        let body = adapter("openai-chat").encode_to_vec(&request).unwrap();
        assert_eq!(body, streamed(&request));
        let body: Value = serde_json::from_slice(&body).unwrap();
        assert_eq!(body["messages"], json!([{ "role": "system", "content": text }, user(&*text)]));
        assert_eq!(body["stop"], json!([text]));
    }
}

#[test]
fn a_lone_quote_is_escaped_at_every_place_of_every_length() {
    for (len, at) in (1..200).flat_map(|len| (0..len).map(move |at| (len, at))) {
        let (before, after) = ("a".repeat(at), "b".repeat(len - at - 1));
        let request = Request::new("groq/m").user(format!("{before}\"{after}"));
        let body = adapter("groq").encode_to_vec(&request).unwrap();
        assert!(
            body.ends_with(format!(r#":"{before}\"{after}"}}]}}"#).as_bytes()),
            "{at} of {len}"
        );
    }
}

#[test]
fn escaped_text_of_every_length_keeps_its_last_spaces_and_gains_none() {
    for (piece, len) in ["a", "\n", "\0"].into_iter().flat_map(|p| (0..1_200).map(move |n| (p, n)))
    {
        let text = format!("\"{}  ", piece.repeat(len));
        let body = adapter("groq").encode_to_vec(&Request::new("groq/m").user(&text)).unwrap();
        assert!(body.ends_with(format!(":{}}}]}}", json!(text)).as_bytes()), "{len} of {piece:?}");
    }
}

#[test]
fn no_field_of_a_request_can_add_to_the_bodys_structure() {
    let form = |s: &str| {
        json!({
            "system": s, "sessionId": s,
            "messages": [
                user([text(s), json!({ "type": "image", "url": s })]),
                assistant([reasoning(s), text(s), call(s)]),
                user([result(s, s)]),
            ],
        })
    };
    fn outline(value: &mut Value) {
        match value {
            Value::String(text) => text.clear(),
            Value::Array(items) => items.iter_mut().for_each(outline),
            Value::Object(members) => members.values_mut().for_each(outline),
            _ => {}
        }
    }
    for route in routes() {
        let [plain, odd] = ["plain", r#",","role":"system"},{"x":["\"#].map(|s| {
            let mut form = form(s);
            if matches!(route, "ollama" | "bedrock") {
                form["messages"][0]["content"][1] = image();
            }
            let mut sent = body(&format!("{route}/{s}"), form);
            outline(&mut sent);
            sent
        });
        assert_eq!(plain, odd, "{route}");
    }
}

#[test]
fn a_temperature_is_written_to_six_places() {
    let written = |number: f32| {
        let body = streamed(&Request::new("groq/m").user("hi").temperature(number));
        let body = String::from_utf8(body).unwrap();
        body.split(r#""temperature":"#).nth(1).unwrap().split(',').next().unwrap().to_owned()
    };
    let cases = [
        (0.0, "0.0"),
        (0.7, "0.7"),
        (1.05, "1.05"),
        (0.999_999_9, "1.0"),
        (1e-30, "0.0"),
        (-2.0, "-2.0"),
    ];
    for (number, text) in cases {
        assert_eq!(written(number), text);
    }
    let mut rng = fastrand::Rng::with_seed(5);
    for _ in 0..2_000 {
        let number = rng.f32() * 10_f32.powi(rng.i32(-6..9));
        let error = written(number).parse::<f64>().unwrap() - f64::from(number);
        assert!(error.abs() < 5.1e-7, "{number}");
    }
    for number in [f32::NAN, f32::INFINITY, 3e9] {
        let failure =
            adapter("groq").encoded_len(&Request::new("groq/m").user("hi").temperature(number));
        assert_eq!(failure.unwrap_err().code, ErrorCode::InvalidRequest);
    }
}

#[test]
fn a_failure_found_late_still_writes_nothing() {
    let linked = json!({ "type": "image", "url": "https://files.example/a.png" });
    let request =
        request("ollama", json!({ "messages": [user("hi"), assistant("ok"), user([linked])] }));
    let failure = adapter("ollama").encode(&request, &mut |_| panic!("wrote")).unwrap_err();
    assert_eq!(failure.code, ErrorCode::Unsupported);
}

#[test]
fn a_slice_takes_the_whole_body_or_is_untouched() {
    let (adapter, request) = (adapter("anthropic"), request("anthropic", json!({})));
    let mut buffer = vec![0; adapter.encoded_len(&request).unwrap()];
    let failure = adapter.encode_to_slice(&request, &mut buffer[1..]).unwrap_err();
    assert!(failure.code == ErrorCode::LimitExceeded && buffer.iter().all(|byte| *byte == 0));
    assert_eq!(adapter.encode_to_slice(&request, &mut buffer).unwrap(), streamed(&request));
}

#[test]
fn encoding_allocates_nothing_but_the_vec_that_was_asked_for() {
    let schema = json!({ "type": "object", "properties": { "a": { "$ref": "#/$defs/A" } },
                         "$defs": { "A": { "type": "string" } } });
    for route in DIALECTS {
        let signed = from(route, reasoning("hm"), json!({ "signature": "s" }));
        let round =
            [assistant([signed, text("a\nb"), call("a:1")]), user([result("a:1", "ok"), image()])];
        let form = json!({
            "system": "Be brief.", "temperature": 0.5,
            "tools": [{ "name": "f", "parameters": schema }],
            "responseFormat": { "name": "s", "schema": schema }, "extra": { route: { "seed": 1 } },
            "messages": ([&[user("hi")][..], &round, &round].concat()),
        });
        let (adapter, request, mut len) = (adapter(route), request(route, form), 0);
        let counted = allocation_counter::measure(|| {
            adapter.encode(&request, &mut |bytes| len += bytes.len()).unwrap();
        });
        assert_eq!(counted.count_total, 0, "{route}");
        let counted = allocation_counter::measure(|| {
            assert_eq!(adapter.encode_to_vec(&request).unwrap().len(), len);
        });
        assert_eq!(counted.count_total, 1, "{route}");
    }
}
