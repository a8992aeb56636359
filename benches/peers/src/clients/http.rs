//! The `http` rows: the CPU time of the whole client process, for each event of a saturated stream.

use std::rc::Rc;

use anyhow::{Result, ensure};
use cpu_time::ProcessTime;
use futures_util::StreamExt;
use rig_core::streaming::{Item, StreamEvent};
use tokenwire::Chunk;
use tokenwire_benches::{Reads, Wire};
use tokio::runtime::{Builder, Runtime};

use super::conversation::Conversation;
use super::server::{self, Server};
use super::{async_openai_client, genai_target, rig_model, tokenwire_client};
use crate::race::{Lap, Race, Sink};
use crate::report::Report;

pub fn rows(report: &mut Report) {
    report.row("http/current-thread", Some(2.0), || race(Builder::new_current_thread()));
    // `#[tokio::main]` expands to `block_on` of this runtime.
    report.row("http/multi-thread", Some(2.0), || race(Builder::new_multi_thread()));
}

struct Track {
    runtime: Runtime,
    server: Server,
}

impl Track {
    /// Checks that `call` gives `expected`, which also opens its connection.
    fn lap(
        self: &Rc<Self>,
        name: &'static str,
        expected: &str,
        call: impl AsyncFn(&mut Sink) -> Result<()> + 'static,
    ) -> Result<(&'static str, Lap<'static>)> {
        let mut sink = Sink::keeping();
        self.runtime.block_on(call(&mut sink))?;
        ensure!(sink.kept().concat() == expected, "{name} gave other text");

        let track = self.clone();
        let lap = move |_| {
            let start = ProcessTime::now();
            track.runtime.block_on(call(&mut Sink::default())).expect("the call worked before");
            start.elapsed()
        };
        Ok((name, Box::new(lap)))
    }
}

fn race(mut runtime: Builder) -> Result<Race<'static>> {
    let track = Rc::new(Track { runtime: runtime.enable_all().build()?, server: Server::start()? });
    let (url, reply, hello) = (&track.server.url, server::reply(), Conversation::small());

    let (client, request) = (tokenwire_client(url)?, hello.tokenwire());
    let (_, ours) = track.lap("tokenwire", &reply.content, async move |sink| {
        let mut stream = client.stream(request.clone());
        while let Some(chunk) = stream.next().await {
            if let Chunk::TextDelta { text, .. } = chunk? {
                sink.put(0, &text);
            }
        }
        Ok(())
    })?;

    let (client, request) = (async_openai_client(url), hello.async_openai());
    let async_openai = track.lap("async-openai", &reply.content, async move |sink| {
        let mut stream = client.chat().create_stream(request.clone()).await?;
        while let Some(chunk) = stream.next().await {
            for choice in chunk?.choices {
                sink.put(0, choice.delta.content.as_deref().unwrap_or_default());
            }
        }
        Ok(())
    })?;

    let (client, target, request) = (genai::Client::new()?, genai_target(url), hello.genai());
    let genai = track.lap("genai", &reply.content, async move |sink| {
        let mut stream =
            client.exec_chat_stream(target.clone(), request.clone(), None).await?.stream;
        while let Some(event) = stream.next().await {
            if let genai::chat::ChatStreamEvent::Chunk(chunk) = event? {
                sink.put(0, &chunk.content);
            }
        }
        Ok(())
    })?;

    let (model, request) = (rig_model(url), hello.rig());
    let rig = track.lap("rig-core", &reply.content, async move |sink| {
        let mut stream = model.stream(request.clone())?;
        while let Some(item) = stream.next().await {
            if let Item::Event(StreamEvent::Text { text, .. }) = item? {
                sink.put(0, &text);
            }
        }
        Ok(())
    })?;

    let (client, url, len) = (reqwest::Client::new(), url.clone(), reply.body.len());
    let (_, floor) = track.lap("reqwest", "", async move |_| {
        let (mut response, mut received) = (client.post(&url).body("{}").send().await?, 0);
        while let Some(chunk) = response.chunk().await? {
            received += chunk.len();
        }
        ensure!(received == len, "reqwest got {received} bytes of {len}");
        Ok(())
    })?;

    let events = Wire::OpenAiChat.split(&reply.body, Reads::Events).len();
    Ok(Race { units: vec![events], ours, rivals: vec![async_openai, genai, rig], floor })
}
