//! The `encode` rows: a library's own request type to the bytes of the body.

use std::hint::black_box;
use std::net::TcpListener;

use anyhow::{Context, Result, ensure};
use futures_util::{FutureExt, StreamExt};
use rig_core::wire::{Body, Mode, Wire};
use serde_json::{Value, json};
use tokenwire::Adapter;
use tokenwire::adapters::OpenAiChat;

use super::conversation::Conversation;
use super::{genai_target, rig_model, server};
use crate::race::{Lap, Race, time};
use crate::report::Report;

pub fn rows(report: &mut Report) {
    report.row("encode/large", Some(2.0), || race(&Conversation::large(), 1));
    report.row("encode/small", Some(2.0), || race(&Conversation::small(), 100));
}

/// Times `batch` runs of `encode`. Copies for those that consume their request are made beforehand.
fn lap<I, O>(
    batch: usize,
    input: impl Fn() -> I + 'static,
    encode: impl Fn(I) -> O + 'static,
) -> Lap<'static> {
    Box::new(move |_| {
        let inputs: Vec<_> = (0..batch).map(|_| input()).collect();
        // The allocator tidies up at the next large request, which must not fall in another's time.
        drop(black_box(Vec::<u8>::with_capacity(4096)));
        time(|| inputs.into_iter().for_each(|input| drop(black_box(encode(input)))))
    })
}

fn race(conversation: &Conversation, batch: usize) -> Result<Race<'static>> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = format!("http://{}/v1", listener.local_addr()?);

    let request = conversation.tokenwire();
    let ours = move |()| OpenAiChat.encode_to_vec(black_box(&request));

    let request = conversation.async_openai();
    let async_openai = move |()| serde_json::to_vec(black_box(&request));

    let (model, rig_request) = (rig_model(&url), conversation.rig());
    #[expect(clippy::result_large_err, reason = "the error is rig-core's own")]
    let rig = move |request| model.wire.encode(request, Mode::Streaming);
    let Body::Bytes(rig_body) = rig(rig_request.clone())?.request.into_body() else {
        anyhow::bail!("rig-core wrote no JSON");
    };

    // genai has no public encoder. Opening a stream writes the body, and polling it sends it.
    let (client, target, request) =
        (genai::Client::new()?, genai_target(&url), conversation.genai());
    let genai_input = move || (target.clone(), request.clone());
    let genai = move |(target, request): (genai::ServiceTarget, _)| {
        client.exec_chat_stream(target, request, None).now_or_never()
    };
    let received = std::thread::spawn(move || server::receive_one(&listener));
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let mut stream = genai(genai_input()).context("genai waited before sending")??.stream;
        while let Some(Ok(_)) = stream.next().await {}
        anyhow::Ok(())
    })?;
    let genai_body = received.join().expect("the server does not panic")?;

    let (body, expected) = (ours(())?, meaning(&conversation.body()));
    for (name, body) in [
        ("tokenwire", &body),
        ("async-openai", &async_openai(())?),
        ("genai", &genai_body),
        ("rig-core", &rig_body),
    ] {
        ensure!(
            meaning(&serde_json::from_slice(body)?) == expected,
            "{name} wrote another request"
        );
    }

    Ok(Race {
        units: vec![batch],
        ours: lap(batch, || (), ours),
        rivals: vec![
            ("async-openai", lap(batch, || (), async_openai)),
            ("genai", lap(batch, genai_input, genai)),
            ("rig-core", lap(batch, move || rig_request.clone(), rig)),
        ],
        floor: lap(batch, || (), move |()| black_box(&body).clone()),
    })
}

/// What a body asks, whichever way it spells its text and whatever defaults it states.
fn meaning(body: &Value) -> Value {
    fn each(list: &Value, convert: impl Fn(&Value) -> Value) -> Value {
        list.as_array().into_iter().flatten().map(convert).collect()
    }
    let call =
        |call: &Value| json!([call["id"], call["function"]["name"], call["function"]["arguments"]]);
    let message = |message: &Value| {
        let content = &message["content"];
        let text = content.as_str().or(content[0]["text"].as_str()).unwrap_or_default();
        json!([message["role"], text, message["tool_call_id"], each(&message["tool_calls"], call)])
    };
    let tool = |tool: &Value| {
        Value::from_iter(
            ["name", "description", "parameters"].map(|key| tool["function"][key].clone()),
        )
    };
    json!([
        body["model"],
        body["stream"],
        each(&body["messages"], message),
        each(&body["tools"], tool)
    ])
}
