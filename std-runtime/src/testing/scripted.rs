//! A provider that plays a script, with no socket.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use futures_util::{StreamExt, stream};

use crate::{
    Block, BlockType, Call, Chunk, ChunkStream, Error, ErrorCode, Failure, FinishReason, Json,
    Origin, Provider, Request, Text, ToolCall, Usage, lock,
};

/// Answers each call with the next [`Turn`], and keeps the requests. Clones share both.
///
/// ```
/// # use tokenwire::{Provider, Request, testing::{Scripted, Turn}};
/// # #[tokio::main(flavor = "current_thread")] async fn main() -> Result<(), tokenwire::Error> {
/// let model = Scripted::new([Turn::new().text("Hello there")]);
/// let reply = model.stream(Request::new("any/model").user("Hi").into()).reply().await?;
/// assert_eq!(reply.text(), "Hello there");
/// assert_eq!(model.requests()[0].model, "model");
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Scripted(Arc<Mutex<Script>>);

#[derive(Debug)]
struct Script {
    turns: VecDeque<Turn>,
    requests: Vec<Request<'static>>,
}

impl Scripted {
    /// A call after the last turn fails with `INVALID_REQUEST`.
    pub fn new(turns: impl IntoIterator<Item = Turn>) -> Self {
        let script = Script { turns: turns.into_iter().collect(), requests: Vec::new() };
        Self(Arc::new(Mutex::new(script)))
    }

    /// What has been asked so far.
    pub fn requests(&self) -> Vec<Request<'static>> {
        lock(&self.0).requests.clone()
    }
}

impl Provider for Scripted {
    fn name(&self) -> &str {
        "scripted"
    }

    fn stream(&self, call: Call) -> ChunkStream {
        let script = self.0.clone();
        ChunkStream::from_future(async move {
            let (mut script, request) = (lock(&script), call.request());
            script.requests.push(request.clone());
            let number = script.requests.len();
            let turn = script.turns.pop_front();
            turn.map(|turn| turn.play(number, Origin::new(&request.route, &request.model)))
                .ok_or_else(|| Error::invalid(format!("the script has no turn for call {number}")))
        })
    }
}

/// One reply of a [`Scripted`] provider. Its blocks stream a word at a time.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Turn {
    blocks: Vec<(BlockType, String, Text<'static>)>,
    usage: Option<Usage>,
    finish: Option<FinishReason<'static>>,
    stalls: bool,
}

impl Turn {
    /// A reply with nothing in it yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds visible text.
    pub fn text(self, text: &str) -> Self {
        self.block(BlockType::Text, text, "")
    }

    /// Adds reasoning.
    pub fn reasoning(self, text: &str) -> Self {
        self.block(BlockType::Reasoning, text, "")
    }

    /// Adds a call with an id of its own. If `arguments` is not JSON, the call is incomplete.
    pub fn tool_call(self, name: &str, arguments: &str) -> Self {
        self.block(BlockType::ToolCall, arguments, name)
    }

    /// Reports these token counts.
    pub fn usage(self, input_tokens: u64, output_tokens: u64) -> Self {
        Self { usage: Some(Usage { input_tokens, output_tokens, ..Usage::default() }), ..self }
    }

    /// Ends for this reason, and not with `stop` or `tool-calls`.
    pub fn finish(self, reason: FinishReason<'static>) -> Self {
        Self { finish: Some(reason), ..self }
    }

    /// Fails after the blocks.
    pub fn fail(self, code: ErrorCode, message: &str) -> Self {
        self.finish(Failure::new(code, message.to_owned()).into())
    }

    /// Falls silent before the last block ends, until the call is cancelled.
    pub fn stall(self) -> Self {
        Self { stalls: true, ..self }
    }

    fn block(mut self, kind: BlockType, text: &str, name: &str) -> Self {
        self.blocks.push((kind, text.into(), name.to_owned().into()));
        self
    }

    fn play(self, number: usize, origin: Origin) -> ChunkStream {
        let (mut chunks, mut reason) = (Vec::new(), FinishReason::Stop);
        for (index, (block_type, whole, name)) in (0..).zip(self.blocks) {
            let id = Text::from(format!("call_{number}_{index}"));
            chunks.push(Chunk::BlockStart { index, block_type });
            let words = whole.split_inclusive(' ').map(|word| Text::from(word.to_owned()));
            chunks.extend(words.enumerate().map(|(at, text)| match block_type {
                BlockType::Reasoning => Chunk::ReasoningDelta { index, text },
                BlockType::ToolCall => {
                    let (id, name) = (id.clone(), (at == 0).then(|| name.clone()));
                    Chunk::ToolCallDelta { index, id, name, arguments_delta: text }
                }
                _ => Chunk::TextDelta { index, text },
            }));
            let block = match block_type {
                BlockType::Reasoning => Block::Reasoning { text: whole.into(), replay: None },
                BlockType::ToolCall => {
                    reason = FinishReason::ToolCalls;
                    let arguments = if whole.is_empty() { "{}".into() } else { Text::from(whole) };
                    let incomplete = Json::new(arguments.as_str()).is_err();
                    Block::ToolCall(ToolCall { id, name, arguments, incomplete, replay: None })
                }
                _ => Block::text(whole),
            };
            chunks.push(Chunk::BlockEnd { index, block });
        }
        if self.stalls {
            chunks.pop();
            return ChunkStream::new(stream::iter(chunks).map(Ok).chain(stream::pending()));
        }
        chunks.extend(self.usage.map(|usage| Chunk::Usage { usage }));
        chunks.push(Chunk::Finish { reason: self.finish.unwrap_or(reason), origin: Some(origin) });
        ChunkStream::from_chunks(chunks)
    }
}
